import subprocess
import sys


def test_httpx_comes_without_its_command_line():
    script = "import farm.memory as m, sys; m.live_frugally(); from httpx import get; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"rich", "pygments"} & set(loaded.split())
