import json

import pytest
from PIL import Image

from image_ingest.training.collection import read_collection

CONFIG = '[farm]\ntimezone = "UTC"\nlatitude = 0\nlongitude = 0\n'


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def first(data, folder):
    return min((data / "images" / folder).iterdir())


def test_diagnose_answers_for_each_file_in_order(cropsentry, data, tmp_path):
    untaught = (each for each in read_collection(data / "images/tomato") if each.split == "test")
    leaf = next(each.path for each in untaught if each.label == "septoria_leaf_spot")
    Image.open(leaf).convert("RGBA").save(tmp_path / "leaf.png")
    (tmp_path / "empty.jpg").touch()
    field = first(data, "other/ibean2020/bean_leaf")
    files = [str(leaf), "./leaf.png", "empty.jpg", str(field)]
    answers = rows(cropsentry("diagnose", "--crop", "Tomato", *files, "--json", "--explain"))

    assert [answer["file"] for answer in answers] == files
    assert [answer["status"] for answer in answers] == ["ok", "ok", "unusable", "unsure"]
    assert [answer["disease"] for answer in answers[:3]] == ["septoria_leaf_spot", "septoria_leaf_spot", None]
    assert answers[2]["score"] is None
    assert "laboratory" in answers[3]["reason"]
    assert len(answers[3]["likeliest"]) == 2
    assert answers[0]["advice"]
    assert Image.open(tmp_path / answers[1]["heat_map"]).size == (256, 256)


def test_another_crop_is_unusable(cropsentry, data):
    result = cropsentry("diagnose", "--crop", "rice", first(data, "other/ibean2020/bean_leaf"))
    assert "unusable: this does not look like rice" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--crop", "rise", "a.jpg"], "did you mean 'rice'"),
        (["--crop", "rice", "b.jpg"], "b.jpg: there is no such"),
    ],
)
def test_bad_usage_is_named(cropsentry, tmp_path, arguments, words):
    (tmp_path / "a.jpg").touch()
    assert words in cropsentry("diagnose", *arguments, status=2).stderr


def test_a_farm_teaches_a_new_crop(cropsentry, data, tmp_path):
    """Two rice classes stand in for a crop that has no model."""
    (tmp_path / "config.toml").write_text(CONFIG)
    for label, folder in [("Head Smut", "goanpanda/false_smut"), ("healthy", "do2019/healthy")]:
        for number, photo in enumerate(sorted((data / "images/rice" / folder).iterdir())[::5][:7]):
            home = tmp_path / ("taught" if number < 5 else "kept") / label
            home.mkdir(parents=True, exist_ok=True)
            (home / photo.name).symlink_to(photo)

    assert "It knows head_smut, healthy" in cropsentry("train", "photos", "taught", "--crop", "millet").stdout
    scores = rows(cropsentry("evaluate", "photos", "kept", "--crop", "millet", "--json"))[-1]
    assert (scores["labels"], scores["confusion"], scores["mcc"]) == (
        ["head_smut", "healthy"],
        [[2, 0], [0, 2]],
        1,
    )
    assert scores["ok"] == 0  # ten photos cannot show that nine answers in ten are right

    (tmp_path / "taught/healthy/z.jpg").write_text("<html>")
    assert (
        "z.jpg: this is not a photo"
        in cropsentry("train", "photos", "taught", "--crop", "millet", status=2).stderr
    )
