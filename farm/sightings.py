"""Several photos of one field, as one finding."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from farm.findings import HEALTHY, Diagnosis


class Sighting(NamedTuple):
    disease: str  # or `HEALTHY`
    sure: int  # photos that show it
    doubtful: int  # photos whose best guess it is
    score: float  # of the best of them

    def __str__(self) -> str:
        return f"{self.disease.replace('_', ' ')} ({self.sure} sure, {self.doubtful} unsure)"


def combine(diagnoses: Iterable[Diagnosis]) -> list[Sighting]:
    """What the photos show, the field's finding first.

    Healthy leaves do not outvote a diseased one. Nor do doubts add up to certainty, since a model that
    misreads one photo of a field tends to misread the next in the same way.
    """
    alike = defaultdict(list)
    for diagnosis in diagnoses:
        if diagnosis.disease:
            alike[diagnosis.disease].append(diagnosis)
    sightings = []
    for disease, photos in alike.items():
        sure = [photo for photo in photos if photo.status == "ok"]
        score = max(photo.score or 0.0 for photo in sure or photos)
        sightings.append(Sighting(disease, len(sure), len(photos) - len(sure), score))
    return sorted(sightings, key=lambda s: (s.sure > 0 and s.disease != HEALTHY, s[1:]), reverse=True)
