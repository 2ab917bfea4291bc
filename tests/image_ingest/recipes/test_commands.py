"""From a folder of photos to a diagnosis, as a farm goes."""

import json
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from farm.errors import BadInput
from gateway.cli import build_app
from gateway.config import load_config
from gateway.daemon.worker import Worker
from gateway.photos.examiner import Examiner
from image_ingest.recipes import model, networks
from image_ingest.recipes.model import Record, calibrate_mean, load_ensemble
from image_ingest.training import remembering
from image_ingest.verdicts import Question

CONFIG = '[farm]\ntimezone = "UTC"\nlatitude = 0\nlongitude = 0\n'
CNN = ["--recipe", "cnn", "--size", "32", "--epochs", "32"]


def run(*words):
    arguments = [*map(str, words), "--crop", "millet"]
    build_app(arguments)(arguments, standalone_mode=False)


def rows(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines() if line.startswith("{")]


@pytest.fixture(autouse=True)
def _farm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.toml").write_text(CONFIG)


@pytest.fixture(scope="module")
def trained(leaves, cache, tmp_path_factory):
    """The config of a farm that uses two recipes."""
    config = tmp_path_factory.mktemp("farm") / "config.toml"
    config.write_text(CONFIG + '[photos]\nrecipes = { Millet = "CNN + Logistic" }\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(remembering, "LEAST_FAMILIAR", 0.2)  # no drawing is as familiar as a photo
        patch.setattr(model, "IMAGINED_ERRORS", 1)  # so that few drawings are needed
        run("train", "photos", leaves, *CNN, "--recipe", "logistic", "--cache", cache, "--config", config)
    return config


def test_one_line_of_config_puts_a_mean_of_recipes_in_the_daemon(trained, leaves):
    photos = [(leaves / "spot11.png").read_bytes(), (leaves / "streak11.png").read_bytes()]
    with closing(Worker()) as worker:
        answers = Examiner(load_config(trained), worker).ask([Question(each, "millet") for each in photos])
        loaded = worker.run(eval, "set(__import__('sys').modules)")
    assert [verdict.disease for verdict, _ in answers] == ["spot", "streak"]
    assert not loaded & {"torch", "sklearn"}


def test_only_a_photo_like_those_taught_is_ok(trained, leaves, data, capsys):
    field = min((data / "images/cassava/makerere2020/mosaic").iterdir())
    run("diagnose", field, leaves / "spot11.png", "--recipe", "cnn", "--json", "--config", trained)
    answer, familiar = rows(capsys)
    assert (familiar["status"], familiar["disease"]) == ("ok", "spot")
    assert (answer["status"], "unlike the photos" in answer["reason"]) == ("unsure", True)


def test_members_are_averaged(trained, leaves):
    ensemble = load_ensemble(sorted(trained.parent.glob("state/models/*")))
    picture, gist = Image.open(leaves / "spot11.png"), ensemble.members[0].record.gists[0]
    mean = np.mean([member.probabilities(picture, None) for member in ensemble.members], axis=0)
    tempered = (mean + 1e-4) ** ensemble.card.calibration.spotter_weight
    assert ensemble.probabilities(picture, None, gist)[0] == pytest.approx(
        tempered / tempered.sum(), rel=1e-3
    )


@pytest.mark.parametrize(("wrong", "earned"), [(0, True), (20, False)])
def test_a_recipe_that_is_always_certain_is_ok_only_if_it_is_nearly_always_right(wrong, earned):
    for guesses in (np.arange(100) < wrong, np.arange(100) >= 100 - wrong):
        certain = np.eye(2, dtype=np.float32)[guesses.astype(int)]
        record = Record(None, np.arange(100), np.zeros(100, int), certain, np.ones(100))
        assert calibrate_mean([record])[1]["ok"] == earned


def test_an_easy_class_that_is_never_ok_earns_no_trust_for_the_others():
    guesses = np.repeat([0, 1], [90, 10])
    classes = np.repeat([0, 1], [95, 5])  # so half of the guesses of class 1 are wrong
    record = Record(None, np.arange(100), classes, np.eye(2, dtype=np.float32)[guesses], np.ones(100))
    assert [calibrate_mean([record], unproven)[1]["ok"] for unproven in ([], [0])] == [1, 0]


def test_evaluate_compares_recipes_on_the_test_photos(trained, leaves, cache, capsys):
    choices = ["--recipe", "logistic", "--recipe", "cnn,logistic"]
    run("evaluate", "photos", leaves, *choices, "--cache", cache, "--json", "--config", trained)
    scores = [(row["recipe"], row["photos"], row["kappa"], row["auc"]) for row in rows(capsys)[1::2]]
    assert scores == [("logistic", 3, 1, 1), ("cnn+logistic", 3, 1, 1)]
    run("evaluate", "photos", leaves, "--recipe", "bayes", "--folds", "3", "--json")
    assert rows(capsys)[-1]["confusion"] == (12 * np.eye(3)).tolist()
    run("evaluate", "photos", leaves, "--recipe", "cnn", "--epochs", "1", "--folds", "2", "--leaky", "--json")
    assert rows(capsys)[-1]["pieces"] == 4 * 36


def test_diagnose_draws_each_kind_of_heat_map(trained, leaves, capsys):
    drawn = []
    for heat in ("grad-cam", "Grad-CAM++", "guided"):
        run("diagnose", leaves / "spot11.png", "--heat", heat, "--json", "--config", trained)
        with Image.open(rows(capsys)[0]["heat_map"]) as picture:
            assert picture.size == (96, 96)
            drawn.append(picture.tobytes())
    assert len(set(drawn)) == 3


def test_an_interrupted_run_resumes_to_the_same_model(trained, leaves, cache, tmp_path, monkeypatch):
    command, loss = ["train", "photos", leaves, *CNN, "--cache", cache], networks._loss
    batches = iter(range(30))
    monkeypatch.setattr(networks, "_loss", lambda *batch: (next(batches), loss(*batch))[1])
    with pytest.raises(RuntimeError, match="StopIteration"):
        run(*command)
    with pytest.raises(BadInput, match="add --resume"):
        run(*command)
    with pytest.raises(BadInput, match="other photos or settings"):
        run(*command, "--resume", "--batch", "8")
    batches = iter(range(10))  # too few to start again
    run(*command, "--resume")
    run(*command, "--resume")  # there is nothing left to do
    own, unbroken = (home / "state/models/recipe-millet-cnn" for home in (tmp_path, trained.parent))
    assert (own / "model.onnx").read_bytes() == (unbroken / "model.onnx").read_bytes()
    assert {path.name for path in own.iterdir()} == {"card.json", "model.onnx", "record.npz"}


@pytest.mark.usefixtures("trained")  # which fills the cache
def test_two_processes_under_torchrun_write_one_model(leaves, cache, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = ["train", "photos", leaves, "--crop", "millet", *CNN, "--epochs", "64", "--cache", cache]
    cropsentry = ["--nproc-per-node=2", "--no-python", sys.executable.rpartition("/")[0] + "/cropsentry"]
    result = subprocess.run([*torchrun, *cropsentry, *command], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("100% of 15 photos were right") == 1
    assert "step 36 of 36" in result.stderr  # of 72 in all
    assert (tmp_path / "state/models/recipe-millet-cnn/card.json").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train photos leaves --recipe densnet121", "did you mean 'densenet121'"),
        ("train photos leaves --recipe tree --epochs 3", "--epochs is no setting of tree"),
        ("train photos leaves --epochs 3", "--epochs needs a --recipe"),
        ("evaluate photos leaves --recipe tree", "tree has not been trained for millet"),
        ("evaluate photos leaves --folds 3", "--folds needs a --recipe"),
        ("evaluate photos leaves --leaky", "--leaky needs --folds"),
        ("evaluate photos leaves --recipe tree --folds 50", "too few or too alike"),
        ("evaluate photos leaves --source frm", "did you mean 'farm'"),
    ],
)
def test_bad_usage_is_named(leaves, tmp_path, words, message):
    (tmp_path / "leaves").symlink_to(leaves)
    with pytest.raises(BadInput, match=message):
        run(*words.split())


def test_a_class_that_could_not_be_held_out_is_taught_but_never_ok(leaves, cache, tmp_path):
    header, *lines = (leaves / "manifest.csv").read_text().splitlines()
    lines = [f"{leaves}/{line}".replace("spot,spot 7", "rust,spot 7") for line in lines]
    (tmp_path / "manifest.csv").write_text("\n".join([header, *lines]))
    run("train", "photos", ".", "--recipe", "knn1", "--cache", cache)
    card = load_ensemble([tmp_path / "state/models/recipe-millet-knn1"]).card
    assert (card.labels, card.unproven) == (["healthy", "rust", "spot", "streak"], ["rust"])


def test_an_empty_class_and_a_broken_photo_are_named_before_training(leaves, tmp_path):
    for photo in leaves.glob("s*[0-9].png"):
        (home := tmp_path / "own" / photo.stem.rstrip("0123456789")).mkdir(parents=True, exist_ok=True)
        (home / photo.name).symlink_to(photo)
    (tmp_path / "own/blast").mkdir()
    with pytest.raises(BadInput, match="own/blast: this class has no photos"):
        run("train", "photos", "own", *CNN)
    (tmp_path / "own/blast").rmdir()
    (tmp_path / "own/streak/z.png").write_bytes((leaves / "spot0.png").read_bytes()[:900])
    with pytest.raises(BadInput, match=r"z\.png: the file is damaged"):
        run("train", "photos", "own", *CNN)
    assert not (tmp_path / "state/photo-cache").exists()
