"""Melons: the Oklahoma anthracnose model, and MELCAST's scheduler."""

from functools import cache
from typing import Annotated

from pydantic import AfterValidator, Field

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON, Hours
from forecaster.diseases.model import HUMIDITY, TEMPERATURE, WETNESS, Limits, Model, Threshold
from forecaster.diseases.models.early_blight import score_wet_hours
from forecaster.diseases.runs import between
from forecaster.diseases.sprays import explain_sum, spray_sum
from forecaster.diseases.tables import HoursTable
from forecaster.diseases.thresholds import amount

_Rows = tuple[tuple[float, float, int, float], ...]


@cache
def _efi_table(rows: _Rows) -> HoursTable:
    bands: dict[float, dict[int, float]] = {}
    previous = (-100.0, -100.0)
    for start, end, hours, score in sorted(rows):
        if not (start < end and 1 <= hours <= 24 and 0 <= score <= 1000):
            raise ValueError(
                f"the row {[start, end, hours, score]} needs rising temperatures, 1-24 hours and an EFI"
            )
        if (start, end) != previous and start < previous[1]:
            raise ValueError(f"the bands from {previous[0]:g} and from {start:g} °C overlap")
        bands.setdefault(start, {})[hours] = score
        bands[end], previous = {}, (start, end)
    return HoursTable(bands)


def _checked(rows: _Rows) -> _Rows:
    _efi_table(rows)
    return rows


def _measure_oklahoma(hours: Hours, limits: Limits) -> Figures:
    count = hours.count((hours.humidity >= 80) & between(hours.temperature, 20, 30))
    return {"value": count, "hours": count}


def _judge(days: Days, limits: Limits) -> Figures:
    limit = limits["spray_at"]
    return spray_sum(days, 0.75 * limit, limit, latest=limits.get("longest_interval", float("inf")))


def _melcast(crop: str, disease: str, limit: float) -> Model:
    return Model(
        name=f"melcast_{crop}",
        title=f"MELCAST's scheduler for {crop}, with your own EFI table",
        disease=disease,
        crops=(crop,),
        needs=(TEMPERATURE, WETNESS),
        source="Latin, Purdue bulletins BP-64-W and BP-67-W",
        holds="Made for Indiana. It is only as good as the table that you supply.",
        rule=f"High when vines touch, and then after {limit} EFI or 14 days. Moderate from three quarters "
        "of the sum.",
        unit="EFI",
        measure=lambda hours, limits: score_wet_hours(hours, _efi_table(limits["efi_table"])),
        judge=_judge,
        reason=explain_sum,
        thresholds={
            "efi_table": Threshold(
                None,
                "rows of [from °C, below °C, least wet hours, EFI]",
                Annotated[_Rows, Field(min_length=1), AfterValidator(_checked)],
            ),
            "spray_at": amount(limit, "sum at which a spray is due"),
            "longest_interval": amount(14, "days after which one is due anyway"),
        },
        stages=("vines_touch", "harvest"),
        counts_days=True,
        sums_season=True,
        day_starts=NOON,
    )


MODELS = (
    Model(
        name="oklahoma",
        title="Oklahoma watermelon anthracnose model",
        disease="anthracnose",
        crops=("watermelon",),
        needs=(TEMPERATURE, HUMIDITY),
        source="Oklahoma Mesonet",
        holds="Oklahoma, where its makers call it experimental.",
        rule="Hours of 80 % humidity at 20-30 °C. Their sum since flowering or the last spray is moderate "
        "from 60 and high at 80.",
        unit="favourable hours",
        measure=_measure_oklahoma,
        judge=_judge,
        reason=explain_sum,
        thresholds={"spray_at": amount(80, "sum at which a spray is due")},
        stages=("flowering", "harvest"),
        sums_season=True,
    ),
    _melcast("muskmelon", "alternaria_leaf_blight", 20),
    _melcast("watermelon", "anthracnose", 35),
)
