import gzip
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_wheel_alone_plays_real_weather_and_photos_without_torch(tmp_path, data):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed, empty = tmp_path / "installed", tmp_path / "empty"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    (installed / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    empty.mkdir()
    (tmp_path / "photos").mkdir()
    for photo in (data / "images" / "originals").glob("*brown_spot*"):
        shutil.copy(photo, tmp_path / "photos")
    header, *rows = gzip.decompress((data / "weather/cn-guangzhou.csv.gz").read_bytes()).decode().splitlines()
    (tmp_path / "june.csv").write_text("\n".join([header, *(row for row in rows if "2015-06-" in row)]))

    program = f"import gateway.cli as cli; assert cli.__file__.startswith({str(installed)!r}); cli.main()"
    options = ["--weather", tmp_path / "june.csv", "--photos", tmp_path / "photos"]
    result = subprocess.run(
        [sys.executable, "-c", program, "demo", *options],
        cwd=empty,
        env=os.environ | {"PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    )

    assert (result.returncode, result.stderr) == (0, "")
    lines = result.stdout.splitlines()
    assert any("SMS" in line and "North rice" in line and "weather" in line for line in lines)
    assert sum("photo" in line and "(brown spot" in line for line in lines) == 3
    assert not list(empty.iterdir())


def test_a_folder_with_no_photos_is_refused(cropsentry):
    assert "no folder of photos" in cropsentry("demo", "--photos", "missing", status=2).stderr
