from contextlib import closing

import pytest

from store.database import scratch_store
from tests.peers.channels import MailServer, Twilio


@pytest.fixture
def db(tmp_path):
    """In memory, since a timeline commits thousands of times."""
    (tmp_path / "state").mkdir()
    with closing(scratch_store()) as store:
        yield store


@pytest.fixture
def twilio():
    with Twilio() as server:
        yield server


@pytest.fixture
def mail():
    with MailServer() as server:
        yield server
