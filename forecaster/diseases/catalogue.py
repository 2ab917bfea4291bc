"""Every model, and the default for each disease."""

from functools import cache

from farm.crops import CROPS
from farm.settings import plain_word
from forecaster.diseases.model import Model
from forecaster.diseases.models import (
    apple_scab,
    blue_mold,
    cassava,
    early_blight,
    epirice,
    fire_blight,
    head_blight,
    late_blight,
    magarey,
    melons,
    powdery_mildew,
    rice_blast,
    rice_rules,
    root_rot,
)

_FAMILIES = (
    rice_rules,
    rice_blast,
    epirice,
    cassava,
    late_blight,
    early_blight,
    apple_scab,
    fire_blight,
    melons,
    blue_mold,
    head_blight,
    powdery_mildew,
    magarey,
    root_rot,
)

MODELS = {model.name: model for family in _FAMILIES for model in family.MODELS}

# Each default, and how far from the equator it starts to apply. Of those that suit the crop and disease,
# the first wins. A disease with none is rated once the config has a section for it.
DEFAULTS = {
    "brown_spot_rule": 0,
    "blastam": 28,  # nearer the equator, the 5-day mean is mostly too warm for it
    "padmanabhan": 0,
    "sheath_blight_rule": 0,
    "bacterial_leaf_blight_rule": 0,
    "false_smut_rule": 0,
    "cassava_blight_rule": 0,
    "whitefly_rule": 0,
    "green_mite_rule": 0,
    "hutton": 45,  # it has no upper temperature, so it fires daily in a hot summer
    "blitecast": 0,
    "tomcast": 0,
    "mills": 0,
    "maryblyt": 0,
    "oklahoma": 0,
    "magarey_alternaria": 0,
    "blue_mold_rule": 0,
    "de_wolf": 0,
    "gubler_thomas": 0,
    "magarey_grape_downy_mildew": 0,
    "magarey_botrytis_berry": 0,
    "magarey_leaf_rust": 0,
    "magarey_strawberry_anthracnose": 0,
    "magarey_cucumber_downy_mildew": 0,
}

# Names that people look for, and that cannot be built as such.
NOT_OFFERED = {
    "EPIDEM": "a research simulator of early blight with no spray rule, whose equations could not be "
    "obtained. Use `tomcast`, or `fast` with `pdays`.",
    "EPIVEN": "a research simulator of apple scab, whose equations could not be obtained. Use `mills`, the "
    "revised Mills table with ascospore maturity.",
    "SISALERT": "a web platform that hosts several models, not a model. `del_ponte` is its author's "
    "simplified wheat model. Its apple equations could not be found: use `mills` and `maryblyt`.",
    "MELCAST": "its table of favourability (EFI) could not be obtained. `melcast_muskmelon` and "
    "`melcast_watermelon` are its scheduler, for a table that you supply. Without one, use `oklahoma` or "
    "`magarey_alternaria`.",
    "WISDOM": "BLITECAST and P-days together. Use `blitecast` for late blight and `pdays` for early blight.",
    "Blue mold warning system": "a forecaster's judgement from reported outbreaks and wind trajectories, "
    "which one gateway cannot repeat. `blue_mold_rule` rates the local weather.",
}


def offered_instead(name: str) -> str | None:
    found = (f"{title}: {why}" for title, why in NOT_OFFERED.items() if plain_word(title) == plain_word(name))
    return next(found, None)


@cache
def models_of(crop: str) -> tuple[Model, ...]:
    """Any crop of the admin's own can have root rot."""
    suited = tuple(model for model in MODELS.values() if crop in model.crops)
    return suited if crop in CROPS else (MODELS["root_rot_rule"],)


@cache
def default_model(crop: str, disease: str, latitude: float) -> Model | None:
    suited = (MODELS[name] for name, nearest in DEFAULTS.items() if abs(latitude) >= nearest)
    return next((model for model in suited if model.disease == disease and crop in model.crops), None)
