from zipfile import ZipFile

from alerts import health
from alerts.post import post
from gateway.config import load_config
from store.database import FILE_NAME, open_store
from store.marks import marks, set_mark
from store.outbox import recent_messages
from tests.peers.servers import FARM
from tests.store.filling import NOW, add_text

OWNER = '[alerts]\nquiet_hours = []\n[recipients.owner]\nphone = "+12025550123"\n'
LEAVER = '[recipients.padmavati]\nphone = "+12025550177"\n'
TRACES = (b"padmavati", b"2025550177")


def test_nothing_of_a_recipient_is_left_in_any_file(tmp_path, db, cropsentry):
    def traces():
        files = {path: path.read_bytes() for path in state.rglob("*") if path.is_file()}
        files |= {path: ZipFile(path).read(FILE_NAME) for path in state.rglob("*.zip")}
        return {path.name for path, data in files.items() if any(trace in data for trace in TRACES)}

    state, config = tmp_path / "state", tmp_path / "config.toml"
    config.write_text(FARM + OWNER + LEAVER)
    for _ in range(30):
        add_text(db, "padmavati", "+12025550177")
        add_text(db)
    set_mark(db, "stopped", "+12025550177", 1)
    set_mark(db, "failing", "sms to padmavati", "+12025550177 is not a mobile")
    set_mark(db, "failing", "InfluxDB", "it is away")
    setup = load_config(config)
    troubles = [each._replace(after=0 * each.after) for each in health.troubles(db, setup, state, NOW)]
    health.report(db, setup, troubles, NOW)
    post(db, setup, NOW)
    assert "padmavati" in recent_messages(db, 1)[0].text
    db.close()
    cropsentry("backup")
    cropsentry("restore")
    db = open_store(state)  # as a daemon holds it, so that the write-ahead log stays
    add_text(db, "padmavati", "+12025550177")
    assert len(traces()) == 3  # the stores, the log and the backup

    assert "still a recipient" in cropsentry("forget", "padmavati", status=2).stderr
    config.write_text(f"{FARM}{OWNER}[storage]\nbackup_folder = 'stick'\n")  # the first backup stays behind
    said = cropsentry("forget", "+12025550177", status=1)
    assert "Erased padmavati" in said.stdout
    assert "stick; delete them or, if a disk is away" in said.stderr
    assert traces() == set()
    own = [each.text for each in recent_messages(db, -1) if each.recipient == "owner"]
    assert own == ["Late blight"] * 30 + ["InfluxDB fails: it is away. (erased)"]
    assert list(marks(db, "failing")) == ["InfluxDB"]
