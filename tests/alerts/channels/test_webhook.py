import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from alerts.channels.route import Refused, RouteDown, Unsure
from alerts.channels.webhook import Webhook
from farm.news import Message, Priority
from tests.alerts.timeline import NOON, PHONE, configure
from tests.peers.channels import WebPeer

TEXT = 'a&to=1 "{secret}" ü'
MESSAGE = Message("owner", "sms", PHONE, Priority.ROUTINE, NOON, TEXT)
READERS = {
    "json": lambda request: json.loads(request.body),
    "form": lambda request: dict(parse_qsl(request.body)),
    "query": lambda request: dict(parse_qsl(urlsplit(request.path).query)),
}


@pytest.mark.parametrize("form", READERS)
def test_the_text_stays_text_and_the_secret_goes_only_where_it_is_put(tmp_path, form):
    (tmp_path / "key").write_text("k3y")
    with WebPeer() as peer:
        section = (
            f'[alerts.webhook]\nurl = "{peer.url}"\nformat = "{form}"\nsecret_file = "key"\n'
            'body = {to = "{to}", message = "{text}"}\nheaders = {apiKey = "{secret}"}'
        )
        Webhook(configure(tmp_path, section).alerts.webhook).send(MESSAGE, ())
    assert READERS[form](peer.requests[0]) == {"to": PHONE, "message": TEXT}
    assert peer.requests[0].headers["apiKey"] == "k3y"


def test_failures_are_sorted_and_retries_share_a_key(tmp_path):
    with WebPeer() as peer:
        route = Webhook(configure(tmp_path, f'[alerts.webhook]\nurl = "{peer.url}"').alerts.webhook)
        for status, error in {429: RouteDown, 502: Unsure, 400: Refused, 301: RouteDown}.items():
            peer.faults = [status]
            with pytest.raises(error) as caught:
                route.send(MESSAGE, ())
            assert caught.type is error
    assert len({request.headers["Idempotency-Key"] for request in peer.requests}) == 1
