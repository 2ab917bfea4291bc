"""What watches the fields: models, sensors and cameras."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from farm.errors import Failure
from forecaster.weather.model import NAME, SHIPPED, Forecaster
from gateway.checks.results import Patient, Result, fail, failure, ok, warn
from gateway.commands.models import field_notes
from image_ingest.catalogue import why_no_model
from image_ingest.diagnosis import diagnose
from image_ingest.flaws import find_flaw
from image_ingest.lesions.catalogue import detector_folder
from image_ingest.lesions.detector import load_detector
from image_ingest.pictures import Unusable, open_picture
from image_ingest.settings import CameraSettings
from image_ingest.snapshots import take_snapshot
from image_ingest.verdicts import Question
from learning.folder import find_model
from store.cameras import list_cameras
from store.sensors import list_sensors


def models(patient: Patient) -> Iterator[Result]:
    config, state = patient.config, patient.config.state_dir
    folder = find_model(NAME, SHIPPED, state) or SHIPPED / NAME
    yield _try_model("the forecaster", lambda: Forecaster(folder, config.forecast.models).patterns, state)
    for crop in sorted({field.crop for field in config.fields.values()}):
        recipes = config.photos.recipes.get(crop, ())
        if not (why := why_no_model(crop, recipes, state)):
            run = partial(
                diagnose, [Question(_leafy_picture(), crop, recipes=recipes)], state, config.photos.device
            )
            yield _try_model(f"the photo model for {crop}", run, state)
        elif recipes:  # a crop that never had a model is among the config's gaps
            yield failure(why, "")
        if detector := detector_folder(crop, config.photos.detectors.get(crop), state):
            yield _try_model(f"the lesion detector for {crop}", partial(load_detector, detector), state)


def _try_model(name: str, run: Callable[[], object], state_dir: Path) -> Result:
    try:
        run()
    except Exception as error:  # a damaged file raises whatever its reader does
        fix = f"if it is your own, in {state_dir / 'models'}, train it again or remove it; else install again"
        return fail(f"{name} is damaged: {error}", fix)
    return ok(f"{name} is sound")


def _leafy_picture() -> bytes:
    """Green and sharp enough to be put to the model."""
    file, pixels = io.BytesIO(), np.random.default_rng(0).integers(0, (110, 220, 80), (224, 224, 3), np.uint8)
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def sensors(patient: Patient) -> Iterator[Result]:
    config, now = patient.config, patient.now
    with patient.store() as db:
        heard = {sensor.name: sensor for sensor in list_sensors(db)}
    wanted = dict.fromkeys(name for field in config.fields.values() for name in field.sensors)
    for name in wanted:
        if not (sensor := heard.get(name)):
            yield warn(
                f"{name!r} has never been heard", "see in `cropsentry status` what was heard or refused"
            )
        elif sensor.silent(now):
            since = config.farm.show_time(sensor.last_heard)
            yield warn(f"{name!r} has been silent since {since}", "check its battery and its signal")
    if talking := sum(name in heard and not heard[name].silent(now) for name in wanted):
        yield ok(f"{talking} of the fields' {len(wanted)} are reporting")
    if spare := [name for name in heard if name not in wanted and not heard[name].silent(now)]:
        names = ", ".join(map(repr, spare[:5])) + ", …" * (len(spare) > 5)
        yield warn(f"heard, but in no field: {names}", "add yours to a field's `sensors`")
    for model, note in field_notes(config, None):
        if note["in_use"] and note["lacks"] and heard.keys() & set(config.fields[note["field"]].sensors):
            text = f"{model.disease} cannot be rated in {note['field']}: {', '.join(note['lacks'])}"
            yield warn(text, "add what it lacks, or choose another model from `cropsentry models`")


def cameras(patient: Patient) -> Iterator[Result]:
    config = patient.config
    for name in config.camera_names():
        camera = config.camera(name)
        if camera.url:
            result = _fetch(camera)
        else:
            result = _look(camera.folder) if camera.folder else _recall(patient, name, camera)
        yield result._replace(text=f"{name}: {result.text}")


def _fetch(camera: CameraSettings) -> Result:
    try:
        flaw = find_flaw(open_picture(take_snapshot(camera), region=camera.region))
    except Unusable as error:
        return fail(
            f"what it sent is unusable: {str(error).partition(';')[0]}", "check that url is a snapshot's"
        )
    except Failure as error:
        return failure(error, "check its power and url")
    if flaw:
        return warn(
            f"it answers, but its picture cannot be judged: {flaw.partition(';')[0]}",
            "by daylight, check its view",
        )
    return ok("it sends a usable picture")


def _look(folder: Path) -> Result:
    try:
        next(folder.iterdir(), None)
    except OSError as error:
        return fail(f"cannot read {folder}: {error.strerror}", "make or mount it, or correct `folder`")
    return ok(f"{folder} can be read")


def _recall(patient: Patient, name: str, camera: CameraSettings) -> Result:
    with patient.store() as db:
        known = list_cameras(db).get(name)
    fix = f"have it publish on farm/{name}/photo, or give it a `url` or a `folder`"
    if not known or not known.last_photo:
        return warn("no photo yet", fix)
    if trouble := known.trouble(patient.now, camera.silent_after):
        return warn(trouble, "check its power and its view")
    return ok(f"its last photo came at {patient.config.farm.show_time(known.last_photo)}")
