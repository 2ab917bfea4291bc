from farm.findings import Diagnosis
from farm.sightings import Sighting, combine

HEALTHY, BLAST = Diagnosis("ok", "healthy", 0.99), Diagnosis("ok", "leaf_blast", 0.9)
PERHAPS_SPOT = Diagnosis("unsure", "brown_spot", 0.95, "unlike the photos it knows")


def test_healthy_leaves_do_not_outvote_a_diseased_one():
    photos = [HEALTHY] * 5 + [BLAST, Diagnosis("unusable", None, None, "too dark")]
    assert combine(photos) == [Sighting("leaf_blast", 1, 0, 0.9), Sighting("healthy", 5, 0, 0.99)]


def test_doubts_do_not_add_up_to_certainty():
    assert combine([PERHAPS_SPOT] * 9 + [HEALTHY]) == [
        Sighting("healthy", 1, 0, 0.99),
        Sighting("brown_spot", 0, 9, 0.95),
    ]
