"""In this process, since each start of torch or of the photo model takes seconds."""

import json
from contextlib import chdir
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

from gateway.cli import build_app
from gateway.config import load_config
from gateway.photos.examiner import Examiner
from image_ingest.lesions.boxes import overlaps
from image_ingest.lesions.labels import read_marked
from image_ingest.lesions.survey import survey
from image_ingest.verdicts import Question, Verdict
from tests.image_ingest.lesions.drawn import write_marked

CONFIG = '[farm]\ntimezone = "UTC"\nlatitude = 0\nlongitude = 0\n'
CHOICE = '[photos]\ndetectors = { Rice = "P" }\n'


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        arguments = [*map(str, arguments)]
        with chdir(tmp_path):
            return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False).stdout

    return run


@pytest.fixture(scope="module")
def spotted(data):
    """A photo that the shipped detector learned from, with plain brown spots."""
    photos = read_marked(data / "images/lesions").split("train")
    return next(photo for photo in photos if photo.path.stem == "aug_0_1793_eb3a9f")


def ask(folder, image):
    examiner = Examiner(
        load_config(folder / "config.toml"), SimpleNamespace(run=lambda job, *rest, **_: job(*rest))
    )
    return examiner.ask([Question(image, "rice")])[0][0]


def test_boxes_are_in_the_upright_photos_pixels(run, spotted, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.open(spotted.path).resize((1600, 1200)).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    (tmp_path / "b.jpg").touch()
    lines = run("diagnose", "--crop", "rice", "--lesions", "--json", "a.jpg", "b.jpg").splitlines()
    leaf, empty = map(json.loads, lines)
    best = leaf["lesions"][0]
    assert (best.keys(), best["disease"]) == ({"disease", "score", "box"}, "brown_spot")
    assert overlaps(np.array([best["box"]]), spotted.marks.boxes * (1600, 1200, 1600, 1200)).max() > 0.5
    assert 0 < leaf["severity"] < 40
    assert Image.open(tmp_path / leaf["annotated"]).size == (1024, 768)
    assert (empty["status"], empty["lesions"], empty["severity"]) == ("unusable", [], None)


def test_a_crop_with_no_detector_gets_its_severity(run, data):
    photo = min((data / "images/potato/plantvillage2015/early_blight").iterdir())
    answer = json.loads(run("diagnose", "--crop", "potato", "--lesions", "--json", photo))
    assert answer["lesions"] == []
    assert 1 < answer["severity"] < 50


def test_a_file_that_cannot_be_read_is_unusable(run, tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")  # which root would never meet

    monkeypatch.setattr("gateway.photos.files.read_photo", refuse)
    (tmp_path / "a.jpg").touch()
    assert (
        run("diagnose", "--crop", "rice", "a.jpg")
        == "a.jpg: unusable: it cannot be read: Permission denied\n"
    )


def test_one_line_puts_a_trained_recipe_in_the_daemon(run, spotted, tmp_path, caplog):
    (tmp_path / "config.toml").write_text(CONFIG + CHOICE)
    untrained = ask(tmp_path, spotted.path.read_bytes())
    assert (untrained.disease, untrained.lesions) == ("brown_spot", ())
    assert "train lesions FOLDER --crop rice --recipe p" in caplog.text

    write_marked(tmp_path / "drawn", {"train": 3, "val": 3})
    said = run("train", "lesions", "drawn", "--recipe", "P", "--epochs", 1, "--size", 64, "--batch", 2)
    assert 'detectors = { rice = "p" }' in said
    scores = json.loads(run("evaluate", "lesions", "drawn", "--json"))
    assert scores.items() >= {"recipe": "p", "split": "val", "photos": 3}.items()
    assert scores["megabytes"] == pytest.approx(2.2, abs=0.1)

    card = tmp_path / "state/models/lesions-rice-p/card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"threshold": 0}))
    assert ask(tmp_path, spotted.path.read_bytes()).lesions[0].score < 0.1  # the shipped one is surer


def test_a_disease_that_the_detector_does_not_know_gets_no_boxes(spotted):
    question = Question(spotted.path.read_bytes(), "rice")
    assert survey(question, Verdict("unsure", "tungro", 0.5), None, {}).lesions
    assert not survey(question, Verdict("ok", "tungro", 0.9), None, {}).lesions
