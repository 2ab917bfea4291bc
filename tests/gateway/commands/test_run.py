"""The installed daemon, as systemd and the admin see it."""

import signal
import socket
from contextlib import closing

from gateway.daemon import hotline
from store.database import open_store
from tests.peers.servers import Daemon
from tests.store.filling import add_readings, readings


def test_systemd_and_status_are_told_the_truth(tmp_path, monkeypatch, cropsentry):
    def await_(word):
        while not (said := systemd.recv(4096).decode()).startswith(word):
            pass
        return said

    with closing(open_store(tmp_path / "state")) as db:
        add_readings(db, "a", range(9))
    systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    systemd.bind("")  # which gives it an abstract name
    systemd.settimeout(60)
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{systemd.getsockname()[1:].decode()}")
    monkeypatch.setenv("WATCHDOG_USEC", "1000000")
    monkeypatch.setattr(hotline, "PATIENCE_S", 0.2)
    daemon = Daemon(tmp_path, mqtt='host = "127.0.0.1"')  # with no broker there
    with systemd, closing(daemon.start(wait=False)._http):
        try:
            await_("READY=1")
            await_("WATCHDOG=1")
            await_("STATUS=broker 127.0.0.1")
            assert daemon.health() == 503
            daemon.config.write_text(daemon.config.read_text() + "[storage]\nbackups_kept = 2\n")
            daemon.process.send_signal(signal.SIGHUP)
            assert "MONOTONIC_USEC=" in await_("RELOADING=1")
            await_("READY=1")

            good = daemon.config.read_text()
            daemon.config.write_text("[half edited")
            assert "NOT READY.\n  broker 127.0.0.1" in cropsentry("status").stdout
            daemon.config.write_text(good)
            assert "another cropsentry" in cropsentry("run", status=1).stderr
            assert "cannot write a backup in unplugged" in cropsentry("backup", "unplugged/", status=1).stderr
            backup = cropsentry("backup", "copy.zip").stdout.strip()
            assert "stop it first" in cropsentry("restore", backup, status=1).stderr
            daemon.process.send_signal(signal.SIGSTOP)
            assert hotline.ask(tmp_path / "state").trouble == "it does not answer"
            daemon.process.send_signal(signal.SIGCONT)

            daemon.process.terminate()
            await_("STOPPING=1")
            assert daemon.process.wait(30) == 0
        finally:
            daemon.kill()
    assert hotline.ask(tmp_path / "state") is None
    cropsentry("restore", backup)
    assert len(readings(open_store(tmp_path / "state"), "a")) == 9
