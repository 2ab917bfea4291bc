"""The whole way from a sensor to a farmer, seen from outside."""

import json
import math
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from gateway.daemon import hotline
from tests.peers.channels import MailServer, Twilio
from tests.peers.publisher import Publisher, stamp
from tests.peers.servers import Daemon, mosquitto, wait_for

FARM = f"""
[forecast]
every = "2s"
[alerts]
quiet_hours = []
[recipients.owner]
phone = "+12025550123"
email = "owner@example.org"
[fields.hollow]
crop = "potato"
planted = {datetime.now(UTC).date() - timedelta(days=50)}
sensors = ["hollow"]
[fields.ridge]
crop = "potato"
planted = {datetime.now(UTC).date() - timedelta(days=50)}
sensors = ["ridge"]
"""


def two_weeks(publisher, sensor, humid_days):
    now = int(time.time())
    for when in range(now - 14 * 86_400, now, 1800):
        sun = math.cos((when / 3600 - 15) * math.pi / 12)
        humidity = 95 - 2 * sun if now - when < humid_days * 86_400 else 55 - 12 * sun
        values = {"air_temperature": round(14 + 2 * sun, 1), "relative_humidity": round(humidity, 1)}
        publisher.send(f"farm/{sensor}", {"time": stamp(when), **values})


def test_blight_weather_brings_one_sms_and_one_mail_and_a_restart_no_more(tmp_path, call):
    def status():
        rows = [json.loads(line) for line in call("status", "--json").splitlines()]
        levels = {row["field"]: row["level"] for row in rows if row.get("disease") == "late_blight"}
        return levels, [row for row in rows if row["kind"] == "message"]

    def run_again(name):
        """A run may be under way, so it takes two more to be sure of a whole one."""

        def runs():
            return next(job.runs for job in hotline.ask(tmp_path / "state").jobs if job.name == name)

        before = runs()
        wait_for(lambda: runs() >= before + 2, name)

    with ExitStack() as stack:
        twilio, mail, broker = (
            stack.enter_context(each) for each in (Twilio(), MailServer(), mosquitto(tmp_path))
        )
        config = FARM + twilio.config(tmp_path) + mail.config()
        daemon = stack.enter_context(Daemon(tmp_path, broker.port, 'host = "127.0.0.1"', config))
        publisher = stack.enter_context(Publisher(broker.port))
        two_weeks(publisher, "hollow", humid_days=3)
        two_weeks(publisher, "ridge", humid_days=0)
        wait_for(
            lambda: twilio.texts and mail.mails and status()[0].get("ridge", "unknown") != "unknown",
            "the warning",
        )
        assert daemon.stop() == 0
        daemon.start()
        run_again("assessment")
        run_again("sending by sms")
        levels, messages = status()
        mapped = Path(f"/proc/{daemon.process.pid}/maps").read_text()
        assert daemon.stop() == 0

    ((number, text),), (letter,) = twilio.texts, mail.mails
    assert number == "+12025550123"
    assert text.startswith("Hollow potato: late blight")
    assert len(text) <= 160
    assert letter["To"].endswith(("owner@example.org", "<owner@example.org>"))
    assert "late blight" in letter["Subject"]
    assert len(messages) == 2
    assert levels["hollow"] == "warning" != levels["ridge"]
    assert "Traceback" not in daemon.log
    assert "/numpy/" in mapped
    assert not [name for name in ("torch", "pandas", "sklearn", "matplotlib") if f"/{name}/" in mapped]
