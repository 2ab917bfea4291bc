import pytest


@pytest.fixture
def call(in_process):
    """Gives all of a command's output, with the message of a failure."""
    return lambda *arguments, status=0, piped=None: in_process(*arguments, stdin=piped, status=status).output
