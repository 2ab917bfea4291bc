import os

import pytest
from typer.testing import CliRunner

from farm.errors import Failure
from gateway.cli import build_app


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Run a command in this process, with no terminal. Gives its output, with the message of a failure."""
    monkeypatch.chdir(tmp_path)
    before = dict(os.environ)

    def run(*arguments, status=0, piped=None):
        arguments = [*map(str, arguments)]
        result = CliRunner().invoke(build_app(arguments), arguments, piped)
        os.environ.update(before)  # install-service empties it
        if isinstance(result.exception, Failure):
            assert result.exception.exit_status == status, result.exception
            return f"{result.output}{result.exception}"
        assert result.exit_code == status, result.exception or result.output
        return result.output

    return run
