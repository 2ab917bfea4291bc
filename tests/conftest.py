import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from store.database import open_store

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # as the command sets it

CROPSENTRY = Path(sys.executable).with_name("cropsentry")


@pytest.fixture(scope="session")
def data():
    """The folder of real weather, photos and reference cases, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the data in {folder}")
    return folder


@pytest.fixture
def db(tmp_path):
    store = open_store(tmp_path / "state")
    yield store
    store.close()


@pytest.fixture
def cropsentry(tmp_path):
    """Run the installed command in the test's folder, and check its exit status."""

    def run(*arguments, stdin=None, status=0):
        command = [CROPSENTRY, *map(str, arguments)]
        result = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=300
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def in_process(tmp_path, monkeypatch):
    """The same without a process of its own, which saves a second."""
    from typer.testing import CliRunner

    from farm.errors import Failure
    from gateway.cli import build_app

    def run(*arguments, stdin=None, status=0):
        monkeypatch.chdir(tmp_path)
        words, before = list(map(str, arguments)), dict(os.environ)
        result = CliRunner().invoke(build_app(words), words, stdin)
        os.environ.update(before)  # install-service empties it
        failure = result.exception if isinstance(result.exception, Failure) else ""
        assert (failure.exit_status if failure else result.exit_code) == status, (
            result.exception or result.output
        )
        return SimpleNamespace(
            stdout=result.stdout, stderr=f"{result.stderr}{failure}", output=f"{result.output}{failure}"
        )

    return run
