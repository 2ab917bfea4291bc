"""The diseases and pests that cropsentry can name, from weather or from photos."""

from typing import NamedTuple


class Disease(NamedTuple):
    title: str
    incubation_days: tuple[int, int]  # typical least and most, from infection to symptoms


DISEASES = {
    "alternaria_leaf_blight": Disease("Alternaria leaf blight", (3, 12)),
    "anthracnose": Disease("anthracnose", (4, 10)),
    "apple_scab": Disease("apple scab", (9, 17)),
    "bacterial_blight": Disease("bacterial blight", (7, 14)),  # of cassava
    "bacterial_leaf_blight": Disease("bacterial leaf blight", (5, 14)),  # of rice
    "bacterial_leaf_streak": Disease("bacterial leaf streak", (5, 14)),
    "blue_mold": Disease("blue mold", (5, 7)),
    "brown_spot": Disease("brown spot", (2, 7)),
    "brown_streak": Disease("brown streak", (21, 42)),
    "downy_mildew": Disease("downy mildew", (4, 12)),
    "early_blight": Disease("early blight", (3, 10)),
    "false_smut": Disease("false smut", (10, 20)),
    "fire_blight": Disease("fire blight", (5, 30)),
    "gray_mold": Disease("gray mold", (3, 14)),
    "green_mite": Disease("green mite", (7, 21)),
    "green_mottle": Disease("green mottle", (14, 35)),
    "head_blight": Disease("head blight", (7, 21)),
    "hispa": Disease("hispa", (3, 14)),
    "late_blight": Disease("late blight", (3, 14)),
    "leaf_blast": Disease("leaf blast", (5, 10)),
    "leaf_rust": Disease("leaf rust", (7, 14)),
    "leaf_scald": Disease("leaf scald", (4, 10)),
    "leaf_smut": Disease("leaf smut", (7, 21)),
    "mosaic": Disease("mosaic", (21, 35)),
    "narrow_brown_spot": Disease("narrow brown spot", (14, 30)),
    "neck_blast": Disease("neck blast", (5, 14)),
    "powdery_mildew": Disease("powdery mildew", (5, 14)),
    "root_rot": Disease("root rot", (5, 21)),
    "septoria_leaf_spot": Disease("Septoria leaf spot", (5, 14)),
    "sheath_blight": Disease("sheath blight", (3, 7)),
    "tungro": Disease("tungro", (6, 15)),
    "whitefly": Disease("whitefly", (7, 28)),
}


def disease_named(name: str) -> Disease:
    """A disease from the table, or a plain entry for one that the admin defined."""
    return DISEASES.get(name) or Disease(name.replace("_", " "), (3, 14))
