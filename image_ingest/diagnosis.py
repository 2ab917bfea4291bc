"""A photo's way to its verdict: open, check, cut, describe, classify."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from farm.findings import HEALTHY
from image_ingest.backbone import Tokens, load_backbone
from image_ingest.catalogue import lacks_model, model_folder
from image_ingest.classifier import Classifier, load_classifier
from image_ingest.flaws import find_flaw
from image_ingest.heat import draw_heat
from image_ingest.judgement import judge
from image_ingest.lens import load_lens
from image_ingest.patches import Patches, cut_patches
from image_ingest.pictures import MODEL_SIDE, Unusable, open_picture, to_jpeg
from image_ingest.settings import Device
from image_ingest.verdicts import Question, Verdict

TILES_ACROSS = 2  # the short side of a canopy view
MOST_TILES_ALONG = 8

Box = tuple[int, int, int, int]


class Case(NamedTuple):
    """A photo that is fit to be judged."""

    classifier: Classifier
    picture: Image.Image
    tiles: dict[Box, Patches]


def diagnose(
    questions: Sequence[Question], state_dir: Path | None = None, device: Device = "auto"
) -> list[Verdict]:
    cases, verdicts = {}, {}
    for number, question in enumerate(questions):
        try:
            cases[number] = _prepare(question, state_dir)
        except Unusable as error:
            verdicts[number] = Verdict.unusable(str(error))
    described = iter(load_backbone(device)([tile for case in cases.values() for tile in case.tiles.values()]))
    for number, case in cases.items():
        verdicts[number] = _conclude(
            case, {box: next(described) for box in case.tiles}, questions[number].explain
        )
    return [verdicts[number] for number in range(len(questions))]


def _prepare(question: Question, state_dir: Path | None) -> Case:
    if not question.crop:
        raise Unusable("its camera is in no field; add it to a field's `cameras`")
    if not (folder := model_folder(question.crop, state_dir)):
        raise Unusable(lacks_model(question.crop))
    picture = open_picture(
        question.image, MODEL_SIDE * (TILES_ACROSS if question.canopy else 1), question.region
    )
    tiles = {
        box: picture.crop(box)
        for box in (_tile(*picture.size) if question.canopy else [(0, 0, *picture.size)])
    }
    flaws = {box: find_flaw(tile) for box, tile in tiles.items()}
    if all(flaws.values()):
        raise Unusable(max(flaws.values(), key=list(flaws.values()).count))
    usable = {box: cut_patches(tile) for box, tile in tiles.items() if not flaws[box]}
    return Case(load_classifier(folder), picture, usable)


def _tile(width: int, height: int) -> list[Box]:
    side = max(min(width, height) / TILES_ACROSS, 1)
    columns, rows = (min(round(length / side), MOST_TILES_ALONG) for length in (width, height))
    return [
        (x * width // columns, y * height // rows, (x + 1) * width // columns, (y + 1) * height // rows)
        for y in range(rows)
        for x in range(columns)
    ]


def _conclude(case: Case, tokens: dict[Box, Tokens], explain: bool) -> Verdict:
    sights = {box: load_lens().see(tokens[box]) for box in tokens}
    verdicts = {box: judge(case.classifier, sight) for box, sight in sights.items()}
    box = max(verdicts, key=lambda box: _urgency(verdicts[box]))
    verdict = verdicts[box]
    if explain and verdict.disease:
        evidence = case.classifier.evidence(sights[box], verdict.disease)
        case.picture.paste(draw_heat(case.picture.crop(box), case.tiles[box], evidence), box)
        return replace(verdict, heat_map=to_jpeg(case.picture))
    return verdict


def _urgency(verdict: Verdict) -> tuple[bool, bool, float]:
    """A wide view is healthy only if no tile suggests otherwise."""
    return verdict.disease not in (HEALTHY, None), verdict.status == "ok", verdict.score or 0
