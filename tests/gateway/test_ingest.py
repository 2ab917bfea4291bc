"""The installed daemon, heard from outside through real brokers."""

import csv
import json
import random
import signal
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack

import httpx
import pytest

from sensors.stream import LARGEST_PUBLISH
from tests.peers.publisher import Publisher, stamp
from tests.peers.servers import Daemon, mosquitto, program, wait_for

START = int(time.time()) - 3 * 86_400
HOST = 'host = "127.0.0.1"\n'


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(params=["embedded", "mosquitto"])
def daemon(request, tmp_path, stack):
    if request.param == "embedded":
        return stack.enter_context(Daemon(tmp_path))
    broker = stack.enter_context(mosquitto(tmp_path))
    return stack.enter_context(Daemon(tmp_path, broker.port, HOST))


@pytest.fixture
def exported(call):
    def rows(count):
        def enough():
            found = list(csv.reader(call("export").splitlines()))[1:]
            return len(found) >= count and found

        return wait_for(enough, f"{count} readings")

    return rows


def test_kill_9_loses_and_doubles_no_acknowledged_message(daemon, exported):
    """Every other message has no time, so that only its packet id tells it from its repeat."""
    count, chance = 20_000, random.Random(9)
    kills = sorted(chance.sample(range(count), 3))
    with Publisher(daemon.mqtt_port) as publisher:
        for number in range(count):
            when = {"time": stamp(START + number)} if number % 2 else {}
            publisher.send(f"farm/s{number % 10}", {**when, "solar_radiation": number / 10})
            if number in kills:
                wait_for(lambda: len(publisher.acknowledged) > number - 500)  # noqa: B023
                time.sleep(chance.random() / 100)
                daemon.kill()
                daemon.start()
        publisher.flush()
    assert sorted(round(float(row[3]) * 10) for row in exported(count)) == list(range(count))


def test_bad_messages_are_counted_and_their_good_values_kept(daemon, exported, call):
    with Publisher(daemon.mqtt_port) as publisher:
        for _ in range(30):  # more than a broker sends ahead of acknowledgements
            publisher.send("farm/air", b"{broken")
        publisher.send("farm/big", b" " * 2_000_000 + b"{}")
        publisher.send("farm/huge", b" " * LARGEST_PUBLISH)
        publisher.send("farm/soil", {"time": "2026-07-14T06:00:00Z", "soil_moisture": 31, "battery": 80})
        publisher.send("farm/=1-1", {"time": "2026-07-14T06:00:00.25Z", "rain": 0.2})
        publisher.flush()
    assert exported(2) == [
        ["'=1-1", "2026-07-14T06:00:00.250000Z", "rain", "0.2"],
        ["soil", "2026-07-14T06:00:00Z", "battery", "80.0"],
    ]
    assert daemon.stop() == 0
    rows = map(json.loads, call("status", "--json").splitlines())
    refused = {row["source"].removeprefix("farm/"): row for row in rows if row["kind"] == "refused"}
    counts = {source: row["times"] for source, row in refused.items()}
    assert counts == {"air": 30, "big": 1, "huge": 1, "soil": 1}
    assert "31" in refused["soil"]["reason"]
    assert daemon.log.count(refused["air"]["reason"]) == 1
    assert "over the limit of 41 MiB" in refused["huge"]["reason"]
    assert "Traceback" not in daemon.log


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_nothing_is_lost_while_the_broker_or_the_daemon_is_away(tmp_path, stack, exported, protocol):
    broker = stack.enter_context(mosquitto(tmp_path))
    publisher = stack.enter_context(Publisher(broker.port))
    publisher.send("farm/old", {"rain": 9}, retain=True)
    publisher.flush()
    daemon = stack.enter_context(Daemon(tmp_path, broker.port, f'{HOST}protocol = "{protocol}"'))
    broker.stop()
    wait_for(lambda: daemon.health() == 503)
    broker.start()
    publisher.send("farm/air", {"rain": 1})
    exported(1)
    assert daemon.stop() == 0
    publisher.send("farm/air", {"rain": 2})
    publisher.flush()
    daemon.start()
    assert [(row[0], row[3]) for row in exported(2)] == [("air", "1.0"), ("air", "2.0")]


def test_several_brokers_with_tls_certificates_and_passwords(tmp_path, stack, exported):
    (tmp_path / "password").write_text("correct horse\n")
    subprocess.run(
        [program("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "farm", "correct horse"], check=True
    )
    options = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=farm"
    )
    command = [program("openssl"), *options.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    locks = "password_file users\ncafile cert\ncertfile cert\nkeyfile key\nrequire_certificate true"
    far = stack.enter_context(mosquitto(tmp_path, locks))
    keys = 'username = "farm"\npassword_file = "password"\ncert_file = "cert"\nkey_file = "key"\n'
    mqtt = (
        f'{keys}[mqtt.brokers.far]\n{HOST}port = {far.port}\n{keys}ca_file = "cert"\n'
        f"[mqtt.brokers.untrusted]\nhost = 'localhost'\nport = {far.port}\n{keys}"
    )
    daemon = stack.enter_context(Daemon(tmp_path, mqtt=mqtt))
    wait_for(lambda: "subscribed to broker" in daemon.log and "CERTIFICATE_VERIFY_FAILED" in daemon.log)

    def log_in(password):
        def prepare(client):
            client.tls_set(*(str(tmp_path / name) for name in ("cert", "cert", "key")))
            client.username_pw_set("farm", password)

        return prepare

    with Publisher(daemon.mqtt_port, log_in("wrong")) as stranger:
        assert stranger.refusal == "Not authorized"
    tls = ssl.create_default_context(cafile=tmp_path / "cert")
    with tls.wrap_socket(
        socket.create_connection(("127.0.0.1", daemon.mqtt_port)), server_hostname="127.0.0.1"
    ) as hasty:
        connect, publish = b"\x10\x0d\0\4MQTT\4\2\0\0\0\1p", b'\x30\x12\0\6farm/x{"rain":1}'
        hasty.sendall(connect + publish)  # it does not wait to be refused
        assert hasty.recv(4) == b"\x20\2\0\5"
    for name, port in {"far": far.port, "near": daemon.mqtt_port}.items():
        with Publisher(port, log_in("correct horse")) as publisher:
            publisher.send(f"farm/{name}", {"rain": 1})
            publisher.flush()
    assert [row[0] for row in exported(2)] == ["far", "near"]
    assert "horse" not in daemon.log


def test_a_broker_that_knows_only_3_1_1_is_heard_unaided(tmp_path, stack, exported):
    (tmp_path / "other").mkdir()
    other = stack.enter_context(Daemon(tmp_path / "other"))
    stack.enter_context(Daemon(tmp_path, other.mqtt_port, HOST))
    stack.enter_context(Publisher(other.mqtt_port)).send("farm/air", {"rain": 1})
    assert [row[0] for row in exported(1)] == ["air"]


def test_the_embedded_broker_serves_other_clients_at_every_qos(tmp_path, stack, exported):
    daemon, heard = stack.enter_context(Daemon(tmp_path, mqtt='topics = ["farm/air"]')), []
    sensor, dashboard = (stack.enter_context(Publisher(daemon.mqtt_port)) for _ in range(2))
    sensor.send("farm/ignored", {"rain": 9}, retain=True)
    sensor.flush()
    dashboard.client.on_message = lambda _client, _data, message: heard.append(json.loads(message.payload))
    dashboard.client.subscribe("farm/#", 1)
    wait_for(lambda: heard)
    for qos in (0, 1, 2):
        sensor.send("farm/air", {"rain": qos}, qos=qos)
    sensor.flush()
    wait_for(lambda: len(heard) == 4)
    assert [each["rain"] for each in heard] == [9, 0, 1, 2]
    assert [(row[0], row[3]) for row in exported(3)] == [("air", "0.0"), ("air", "1.0"), ("air", "2.0")]


def test_an_ecowitt_upload_needs_its_token(tmp_path, stack, exported):
    (tmp_path / "token").write_text("0123456789abcdef")
    daemon = stack.enter_context(Daemon(tmp_path, web='[web.ecowitt.yard]\ntoken_file = "token"'))
    form = {"PASSKEY": "A1", "stationtype": "GW1100A", "dateutc": "2026-07-14 06:00:00", "tempf": "68.0"}
    http = stack.enter_context(httpx.Client(base_url=f"{daemon.url}/ecowitt/", trust_env=False))
    assert http.post("wrong", data=form | {"humidity": "5"}).status_code == 404
    assert http.post("0123456789abcdef", content=b"x" * 100_000).status_code == 413
    assert http.post("0123456789abcdef/", data=form).status_code == 200
    assert exported(1) == [["yard", "2026-07-14T06:00:00Z", "air_temperature", "20.0"]]
    assert "0123456789abcdef" not in daemon.log


def test_a_reload_takes_a_good_config_and_survives_a_bad_one(tmp_path, stack, cropsentry):
    daemon = stack.enter_context(Daemon(tmp_path))
    api = f"{daemon.url}/api/diagnose?crop=rice"
    assert httpx.post(api, headers={"Origin": "http://other.example"}, trust_env=False).status_code == 403
    assert httpx.post(api, headers={"Host": "other.example"}, trust_env=False).status_code == 403
    assert "another cropsentry is running" in cropsentry("run", status=1).stderr

    good = daemon.config.read_text()
    daemon.config.write_text(good + "\n[forcast]\n")
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "did you mean 'forecast'?" in daemon.log)
    (tmp_path / "token").write_text("0123456789abcdef")
    daemon.config.write_text(good.replace("[web]", '[web]\ntokens.cam.token_file = "token"'))
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "reloaded" in daemon.log)

    assert httpx.get(f"{daemon.url}/api/findings", trust_env=False).status_code == 401
    admitted = httpx.post(api, headers={"Authorization": "Bearer 0123456789abcdef"}, trust_env=False)
    assert admitted.status_code in (400, 422)  # there is no photo
    assert daemon.log.count("the embedded broker listens") == 1
    assert daemon.stop() == 0
