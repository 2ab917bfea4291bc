"""Crops: their diseases, and the stages of their season."""

from collections.abc import Mapping
from typing import NamedTuple


class Crop(NamedTuple):
    diseases: tuple[str, ...]
    # The day of the season on which each stage typically begins, from 0 to the harvest. Harvests are
    # set late, because a field that goes quiet too soon misses warnings.
    stages: Mapping[str, int]
    wakes_in: int | None = None  # a perennial's first month, north of the equator
    unguessable: tuple[str, ...] = ()  # stages so brief or so variable that only the grower's date will do


_MELON = {"planted": 0, "flowering": 25, "vines_touch": 30, "harvest": 120}
_POME = {"green_tip": 0, "bloom": 35, "petal_fall": 56, "harvest": 210}

CROPS = {
    "rice": Crop(
        (
            "brown_spot",
            "leaf_blast",
            "sheath_blight",
            "bacterial_leaf_blight",
            "false_smut",
            "tungro",
            "neck_blast",
            "bacterial_leaf_streak",
            "leaf_scald",
            "leaf_smut",
            "narrow_brown_spot",
            "hispa",
        ),
        {
            "planted": 0,
            "tillering": 15,
            "booting": 60,
            "flowering": 80,
            "milk": 95,
            "dough": 105,
            "harvest": 140,
        },
    ),
    "cassava": Crop(
        ("bacterial_blight", "whitefly", "green_mite", "mosaic", "brown_streak", "green_mottle", "root_rot"),
        {"planted": 0, "bulking": 120, "harvest": 365},
    ),
    "potato": Crop(
        ("late_blight", "early_blight", "root_rot"), {"planted": 0, "emergence": 14, "harvest": 180}
    ),
    "tomato": Crop(
        ("late_blight", "early_blight", "septoria_leaf_spot", "root_rot"),
        {"planted": 0, "emergence": 0, "harvest": 180},  # set out as transplants
    ),
    "apple": Crop(("apple_scab", "fire_blight", "root_rot"), _POME, wakes_in=3, unguessable=("bloom",)),
    "pear": Crop(("fire_blight", "root_rot"), _POME, wakes_in=3, unguessable=("bloom",)),
    "grape": Crop(
        ("powdery_mildew", "downy_mildew", "gray_mold", "root_rot"),
        {"bud_break": 0, "bloom": 45, "fruit_set": 80, "ripening": 110, "harvest": 200},
        wakes_in=4,
    ),
    "muskmelon": Crop(("alternaria_leaf_blight", "root_rot"), _MELON),
    "watermelon": Crop(("anthracnose", "root_rot"), _MELON),
    "cucumber": Crop(("downy_mildew", "root_rot"), {"planted": 0, "harvest": 120}),
    "strawberry": Crop(("anthracnose", "root_rot"), {"planted": 0, "harvest": 270}),
    "tobacco": Crop(("blue_mold", "root_rot"), {"planted": 0, "harvest": 150}),
    "wheat": Crop(
        ("head_blight", "leaf_rust", "root_rot"),
        {"planted": 0, "flowering": 250, "milk": 260, "harvest": 305},  # long enough for winter wheat
        unguessable=("flowering",),
    ),
}

_OTHER = Crop(("root_rot",), {"planted": 0, "harvest": 365})


def crop_named(name: str) -> Crop:
    """A crop from the table, or a plain entry for one that only the admin's own diseases name."""
    return CROPS.get(name, _OTHER)
