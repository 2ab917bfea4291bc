import pytest

from tests.peers.channels import MailServer, Twilio


@pytest.fixture
def twilio():
    with Twilio() as server:
        yield server


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server
