"""How much a model may learn from. The backbone's features are made up, as thousands would take hours."""

from pathlib import Path

import numpy as np

from forecaster.outbreaks.cases import MOST_VISITS, gather
from fuzz.limits import Limit, size_in
from gateway.training.scouting import kinds_of
from image_ingest.catalogue import model_folder
from image_ingest.classifier import load_classifier
from image_ingest.lens import load_lens
from image_ingest.patches import MOST_PATCHES
from image_ingest.recipes import studio
from image_ingest.training import teaching
from image_ingest.training.collection import Example
from image_ingest.training.lessons import Lessons

RANDOM = np.random.default_rng(0)


def visits(file):
    from forecaster.outbreaks.training import train
    from tests.forecaster.outbreaks import seasons

    one = seasons.visits()
    found = [one[n % len(one)]._replace(field=str(n // len(one))) for n in range(size_in(file))]
    sites = {visit.field: seasons.SITE for visit in found}
    train(gather("late_blight", found, sites, seasons.QUESTION), kinds_of(None))


def examples(file):
    return [Example(Path(str(n)), ("healthy", "rust")[n % 2], "farm", str(n)) for n in range(size_in(file))]


def gists(count):
    made = RANDOM.standard_normal((count, load_lens().gist_axes.shape[1]), np.float32)
    return made / np.linalg.norm(made, axis=1, keepdims=True)


def teach(file):
    teaching.check_enough(photos := examples(file))
    patches = RANDOM.standard_normal((MOST_PATCHES, load_lens().patch_axes.shape[1])).astype(np.float16)
    lessons = Lessons(photos, [np.roll(patches, n) for n in range(len(photos))], gists(len(photos)))
    teaching.teach("rice", load_classifier(model_folder("rice", None)), lessons, "")


def find_repeats(file):
    """What a recipe does with every pair of photos. The rest grows with their number."""
    room = studio.Studio(photos := examples(file), features=None)
    room.lessons = Lessons(photos, [], gists(len(photos)))
    assert len(room.grouped) == len(photos)


LIMITS = {
    "visits": Limit(MOST_VISITS, visits, most_cpu_s=600),
    "teaching": Limit(teaching.MOST_PHOTOS, teach, most_cpu_s=600),
    "recipe": Limit(studio.MOST_PHOTOS, find_repeats),
}
