import pytest

from alerts.channels.table import routes
from alerts.courier import Courier
from alerts.post import post
from alerts.replies import collect
from farm.news import Priority
from store.records import records
from tests.alerts.timeline import NOON, NORTH, OWNER, PHONE, SECOND, configure, queue, texts
from tests.peers.modem import ModemManager


@pytest.fixture
def modem(tmp_path_factory):
    with ModemManager(tmp_path_factory.mktemp("bus")) as manager:
        yield manager


def run(db, config, seconds):
    courier = Courier(config, "sms", routes(config.alerts, "sms"))
    for second in seconds:
        courier.run(db, NOON + second * SECOND)


def test_it_is_paced_most_urgent_first_and_leaves_nothing_behind(db, tmp_path, modem):
    config = configure(tmp_path, NORTH + OWNER + modem.config())
    odd = "x',number='+1999\"\x1a\r\nAT+CMGD"
    queue(db, odd), queue(db, "frost", priority=Priority.URGENT)
    run(db, config, range(6))
    assert modem.sent == [(PHONE, "frost")]
    run(db, config, range(6, 20))
    assert modem.sent == [(PHONE, "frost"), (PHONE, odd)]
    assert not modem.stored


@pytest.mark.parametrize("fault", ["failed", "unanswered"])
def test_a_text_goes_once(db, tmp_path, modem, fault):
    modem.faults = [fault]
    queue(db)
    run(db, configure(tmp_path, NORTH + OWNER + modem.config() + 'timeout = "1s"'), range(0, 300, 60))
    assert modem.sent == [(PHONE, "Hello")]
    assert not modem.stored


def test_the_inbox_is_cleared_and_only_the_operator_is_passed_on(db, tmp_path, modem):
    config = configure(tmp_path, NORTH + OWNER + modem.config())
    modem.receive("02025550123", "sprayed")
    modem.receive("+12025559999", "sprayed")
    modem.receive("Safaricom", "Your balance is low")
    half = modem.receive(PHONE, "", state=2)
    collect(db, config, routes(config.alerts, "sms"), NOON)
    post(db, config, NOON)
    assert list(modem.stored) == [half]
    assert [record.time for record in records(db, "north")] == [NOON - 60 * SECOND]
    assert [text for _, text in texts(db)] == [
        "North rice: spray noted.",
        'Valley gateway: SMS from Safaricom: "Your balance is low"',
    ]
