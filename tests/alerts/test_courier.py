import logging
import random
from collections import Counter

import pytest

from alerts.channels.table import routes
from alerts.courier import Courier
from alerts.post import post
from farm.news import Alarm, Kind, News, Priority
from store.marks import marks, set_mark
from store.outbox import find_message, recent_messages
from tests.alerts.timeline import DAY, HOUR, NOON, NORTH, OWNER, PHONE, SECOND, START, configure, play, queue
from tests.peers.channels import TOKEN, WebPeer


def courier(config, channel="sms"):
    return Courier(config, channel, routes(config.alerts, channel))


def drain(db, config, rounds=4, start=NOON, apart=HOUR / 10, channel="sms"):
    for number in range(rounds):
        courier(config, channel).run(db, start + number * apart)
    return [message.state for message in recent_messages(db, -1)]


@pytest.fixture
def config(tmp_path, twilio):
    return configure(tmp_path, NORTH + OWNER + twilio.config(tmp_path))


@pytest.fixture
def backup():
    with WebPeer() as peer:
        yield peer


@pytest.fixture
def two_routes(tmp_path, twilio, backup):
    second = f'[[alerts.sms]]\nprovider = "webhook"\nurl = "{backup.url}"\n'
    return configure(tmp_path, NORTH + OWNER + twilio.config(tmp_path, "[[alerts.sms]]") + second)


@pytest.mark.parametrize(
    "fault", [0, (429, 20429), (500, 20500), (503, 0), (401, 20003), "lost", "unanswered"]
)
def test_a_text_arrives_once_whatever_goes_wrong(db, config, twilio, fault, caplog):
    caplog.set_level(logging.DEBUG)
    twilio.faults = [fault]
    queue(db)
    assert drain(db, config) == ["delivered"]
    assert twilio.texts == [(PHONE, "Hello")]
    assert not marks(db, "failing")
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(("outage", "delay"), [(35, 10), (130, 13), (600, 60)])
def test_a_text_follows_soon_after_an_outage(db, config, twilio, outage, delay):
    twilio.stop()
    queue(db)
    drain(db, config, rounds=outage, apart=SECOND)
    twilio.start()
    drain(db, config, rounds=1, start=NOON + (outage + delay) * SECOND)
    assert len(twilio.texts) == 1


@pytest.mark.parametrize("answer", [(200, {}), (400, {}), (404, {}), (501, {})], ids=str)
def test_a_provider_that_answers_only_sends_gets_each_text_once(db, two_routes, twilio, backup, answer):
    create = twilio.answer
    twilio.answer = lambda request: create(request) if request.command == "POST" else answer
    twilio.faults = [(500, 20500)]
    queue(db)
    assert drain(db, two_routes, rounds=5, apart=10 * SECOND) == ["sent"]
    assert (len(twilio.texts), len(backup.requests)) == (1, 0)


def test_waiting_for_a_paced_route_leaves_nothing_in_doubt(db, two_routes, twilio, backup):
    twilio.faults = [(429, 20429)] * 2
    sender = courier(two_routes)
    sender.routes["sms by webhook (route 2)"].pace = 6 * SECOND
    queue(db), queue(db, "Next")
    sender.run(db, NOON), sender.run(db, NOON + SECOND)
    assert (find_message(db, 2).state, find_message(db, 2).doubts) == ("queued", 0)


def test_a_timeout_is_looked_up_and_not_sent_again(db, tmp_path, twilio):
    twilio.faults = [1.5]
    queue(db)
    drain(db, configure(tmp_path, NORTH + OWNER + twilio.config(tmp_path) + 'timeout = "0.3s"'), rounds=1)
    assert "may have gone" in find_message(db, 1).reason
    assert drain(db, configure(tmp_path, NORTH + OWNER + twilio.config(tmp_path)))[0] == "delivered"
    assert len(twilio.texts) == 1


def test_an_earlier_text_with_the_same_words_is_not_taken_for_a_lost_one(db, config, twilio):
    twilio.faults = [0, "lost"]
    queue(db), queue(db)
    assert drain(db, config) == ["delivered"] * 2
    assert len(twilio.texts) == 2


def test_one_opted_out_number_stops_no_other_and_is_not_reached_another_way(db, two_routes, twilio, backup):
    twilio.opted_out = {"+12025550001"}
    for number in range(3):
        queue(db, to=f"+1202555000{number}")
    assert drain(db, two_routes) == ["delivered", "failed", "delivered"]
    assert "STOP" in find_message(db, 2).reason
    assert not backup.requests


def test_the_next_route_is_tried_at_once(db, two_routes, twilio, backup):
    twilio.stop()
    queue(db)
    assert drain(db, two_routes, rounds=1) == ["sent"]
    assert len(backup.requests) == 1
    assert marks(db, "failing") == {"sms by twilio": "cannot reach Twilio"}


def test_a_route_that_never_confirms_gives_way(db, two_routes, twilio, backup):
    twilio.faults = [(500, 20500)] * 99
    queue(db)
    assert drain(db, two_routes) == ["sent"]
    assert (len(twilio.texts), len(backup.requests)) == (0, 1)


def test_a_fault_inside_a_route_stops_no_other(db, two_routes, twilio, backup, tmp_path):
    sender = courier(two_routes)
    (tmp_path / "twilio-token").unlink()
    queue(db)
    for number in range(12):
        sender.run(db, NOON + number * HOUR / 10)
    assert len(backup.requests) == 1


def test_a_send_in_doubt_takes_the_next_route_only_when_nobody_can_tell(db, two_routes, twilio, backup):
    twilio.faults = ["lost"]
    queue(db)
    drain(db, two_routes, rounds=1)
    twilio.stop()
    assert drain(db, two_routes, rounds=9, start=NOON + HOUR) == ["queued"]
    assert drain(db, two_routes, rounds=2, start=NOON + 2 * HOUR) == ["sent"]
    assert len(backup.requests) == 1


@pytest.mark.parametrize(("code", "sends"), [(30003, 3), (30006, 1)])
def test_an_undelivered_text_is_sent_again_only_if_that_can_help(db, config, twilio, code, sends):
    twilio.undelivered = {PHONE: code}
    queue(db)
    assert drain(db, config, rounds=9, apart=HOUR / 2) == ["failed"]
    assert len(twilio.texts) == sends


def test_a_text_filtered_as_spam_takes_the_next_route(db, two_routes, twilio, backup):
    twilio.undelivered = {PHONE: 30007}
    queue(db)
    assert drain(db, two_routes) == ["sent"]
    assert len(backup.requests) == 1


def test_without_credentials_a_text_is_logged(db, tmp_path, caplog, monkeypatch):
    monkeypatch.delenv("TWILIO_AUTH_TOKEN", raising=False)
    caplog.set_level(logging.INFO)
    queue(db)
    section = '[alerts.sms]\nfrom = "+12025550100"\napi_url = "http://127.0.0.1:9"'
    assert drain(db, configure(tmp_path, NORTH + OWNER + section)) == ["logged"]
    assert "Hello" in caplog.text


def test_the_cap_holds_texts_until_tomorrow_and_tells_the_admin(db, tmp_path, twilio):
    config = configure(tmp_path, NORTH + OWNER + "[alerts]\ndaily_segments = 3\n" + twilio.config(tmp_path))
    queue(db, "a" * 200), queue(db, "b" * 200), queue(db, "frost", priority=Priority.URGENT)
    drain(db, config)
    post(db, config, NOON)
    drain(db, config, start=NOON + HOUR)
    assert [text[:14] for _, text in twilio.texts] == ["frost", "a" * 14, "Valley gateway"]
    assert drain(db, config, start=NOON + 19 * HOUR) == ["delivered"] * 4


def test_the_cap_holds_back_no_frost_but_a_sensor_that_flaps(db, tmp_path, twilio):
    config = configure(tmp_path, NORTH + OWNER + "[alerts]\ndaily_segments = 1\n" + twilio.config(tmp_path))
    queue(db)
    drain(db, config)
    for purpose in ("answer", *["alert"] * 4):
        queue(db, priority=Priority.URGENT, purpose=purpose)
    assert drain(db, config, start=NOON + HOUR)[1:] == ["queued", *["delivered"] * 3, "queued"]


@pytest.mark.parametrize(("status", "code", "state"), [(400, 21610, "failed"), (500, 20500, "queued")])
def test_twilios_newer_form_of_error_is_sorted_alike(db, two_routes, twilio, backup, status, code, state):
    twilio.answer = lambda _: (status, {"type": "about:blank", "title": "", "status": status, "code": code})
    queue(db)
    assert drain(db, two_routes, rounds=1) == [state]
    assert not backup.requests


def test_replies_from_earlier_in_the_day_are_left_out(config, twilio):
    """Twilio filters by date, and not by time."""
    twilio.receive(PHONE, "stop"), twilio.receive(PHONE, "status")
    twilio.messages[0]["date_sent"] = "Mon, 01 Jun 2026 08:00:00 +0000"
    assert [reply.text for reply in routes(config.alerts, "sms")[0].inbox(NOON)] == ["status"]


def test_a_retry_keeps_quiet_hours_and_a_stop(db, config, twilio):
    queue(db, now=START + 20 * HOUR)
    assert drain(db, config, start=START + 22 * HOUR) == ["queued"]
    set_mark(db, "stopped", PHONE, 1)
    assert drain(db, config, start=NOON + DAY / 2 + 7 * HOUR) == ["dropped"]
    assert not twilio.texts


def test_a_text_that_waits_until_dusk_says_tomorrow(db, config, twilio):
    play(db, config, "w", hours=[17])
    drain(db, config, start=START + 20.5 * HOUR)
    assert "Check leaves tomorrow" in twilio.texts[0][1]


def test_a_stale_text_is_rewritten(db, config, twilio):
    play(db, config, "w......")
    drain(db, config, start=NOON + 6 * DAY)
    assert "weather since Jun 1." in twilio.texts[0][1]
    assert "stale" in find_message(db, 1).reason


@pytest.mark.parametrize(
    ("letters", "reason", "sent"), [("w.........", "is over", 0), ("w.............w.", "later message", 1)]
)
def test_a_stale_text_is_dropped_with_the_reason(db, config, twilio, letters, reason, sent):
    play(db, config, letters)
    assert drain(db, config, start=NOON + 15 * DAY)[0] == "dropped"
    assert reason in find_message(db, 1).reason
    assert len(twilio.texts) == sent


def test_a_finding_outlasts_later_news_of_the_weather(db, config, twilio):
    for kind, level in ((Kind.FOUND, Alarm.FOUND), (Kind.REMINDER, Alarm.WARNING)):
        queue(db, news=(News("north", "brown_spot", kind, level, Priority.ROUTINE, NOON, NOON),))
    drain(db, config, start=NOON + DAY)
    assert "brown spot found Mon" in twilio.texts[0][1]


class Killed(BaseException):
    pass


def dying(send, before):
    def die(*arguments):
        if not before:
            send(*arguments)
        raise Killed

    return die


@pytest.mark.parametrize("seed", range(8))
def test_seeded_timelines_lose_and_double_nothing(db, tmp_path, twilio, seed):
    people = "".join(f'[recipients.p{n}]\nphone = "+1202555000{n}"\n' for n in range(5))
    config = configure(tmp_path, NORTH + people + "[alerts]\nquiet_hours = []\n" + twilio.config(tmp_path))
    rng, now = random.Random(seed), NOON
    twilio.faults = rng.choices([(429, 20429), (500, 0), (503, 0), "lost", "unanswered", 0], k=10)
    play(db, config, "w")
    for _ in range(40):
        now += rng.choice([10 * SECOND] * 4 + [HOUR] * 2 + [-HOUR, 800 * DAY, -800 * DAY])
        (twilio.stop if rng.random() < 0.25 else twilio.start)()
        sender = courier(config)
        if rng.random() < 0.3:
            for route in sender.routes.values():
                route.send = dying(route.send, before=rng.random() < 0.5)
        try:
            sender.run(db, now)
        except Killed:
            continue
    twilio.start().faults = []
    drain(db, config, rounds=3, start=NOON + 2 * HOUR, apart=HOUR)
    assert Counter(to for to, _ in twilio.texts) == {f"+1202555000{n}": 1 for n in range(5)}
