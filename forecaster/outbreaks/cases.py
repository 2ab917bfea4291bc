"""One disease's visits as cases to learn from: was it an outbreak, and what weather came before?"""

import logging
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from farm.errors import BadInput
from forecaster.diseases.runs import Array
from forecaster.outbreaks.daily import ESSENTIAL, Site, figure_names
from forecaster.outbreaks.features import LEAST_DAYS, STEPS, WINDOW_DAYS, day_of_year, weather_steps
from forecaster.outbreaks.scouting import Visit

log = logging.getLogger(__name__)

LEAST_OF_EACH = 20
LEAST_YEARS = 3  # one to judge on, one to choose settings on, and one to learn from
MOST_VISITS = 20_000
RECENT = timedelta(21)  # how long a visit speaks for its field
COVERAGE = 0.9  # of the cases, for a figure to be used
NEEDS = (
    f"Learning needs {LEAST_OF_EACH} outbreaks, {LEAST_OF_EACH} visits without one, "
    f"and {LEAST_YEARS} years with both"
)


class Question(NamedTuple):
    """What counts as an outbreak, and how many days before the visit it must be foreseen."""

    lead: int
    at_least: float | None = None
    rise: float | None = None

    def answer(self, score: float, before: float | None) -> bool | None:
        """None if the visit cannot say. `before` is the field's recent score, if it has one."""
        if self.rise is not None:
            return None if before is None else round(score - before, 6) >= self.rise
        if self.at_least is not None:
            return score >= self.at_least
        return None if before else score > 0

    def __str__(self) -> str:
        outbreak = "a first sighting" if self.at_least is None else f"a score of {self.at_least:g} or more"
        outbreak = outbreak if self.rise is None else f"a rise of {self.rise:g} or more"
        return f"{outbreak}, foreseen {self.lead} days ahead"


@dataclass(frozen=True)
class Cases:
    disease: str
    question: Question
    fields: tuple[str, ...]  # those in which it was scored by name
    figures: tuple[str, ...]
    period: int  # see `Site`
    dates: Array  # of each forecast; none of its weather is later
    years: Array
    outbreak: Array
    steps: Array  # [case, step, figure]
    last: Array  # [case, 2]: the field's latest scores on that date

    def __getitem__(self, rows: Array) -> "Cases":
        columns = ("dates", "years", "outbreak", "steps", "last")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def mixed_years(self) -> Array:
        """Those with both answers."""
        return np.intersect1d(self.years[self.outbreak], self.years[~self.outbreak])


class _Answer(NamedTuple):
    day: date
    outbreak: bool
    last: list[float]


def gather(disease: str, visits: Sequence[Visit], sites: Mapping[str, Site], question: Question) -> Cases:
    """`sites` has each field's weather. Raises BadInput, saying what is needed, if there is too little."""
    scores: dict[str, dict[date, float]] = defaultdict(dict)
    for day, field, named, score in visits:
        if named in (disease, None):
            scores[field][day] = max(score, scores[field].get(day, 0))
    if sum(map(len, scores.values())) > MOST_VISITS:
        raise BadInput(
            f"{disease}: there are over {MOST_VISITS:,} visits; keep those of fewer fields or years"
        )

    names = figure_names(disease)
    answers: list[_Answer] = []
    windows = [np.empty((0, STEPS, len(names)), np.float32)]
    for field, own in sorted(scores.items()):
        site, found = sites[field], list(_answers(own, question))
        days = np.array([(answer.day - site.first).days for answer in found], int)
        windows.append(weather_steps({name: site.figures[name] for name in names}, site.known_on(days))[0])
        answers += found

    steps = np.concatenate(windows)
    known = ~np.isnan(steps[:, 0])
    possible = known[:, [name in ESSENTIAL for name in names]].all(axis=1)
    used = known[possible].sum(axis=0) >= COVERAGE * possible.sum()
    kept = np.asarray(known[:, used].all(axis=1))
    if not kept.all():
        log.warning(
            "%s: %d of %d visits are left out, for want of weather on %d of the %d days before",
            *(disease, (~kept).sum(), len(kept), LEAST_DAYS, WINDOW_DAYS),
        )
    dates = np.array([answer.day for answer in answers], "M8[D]")
    cases = Cases(
        disease,
        question,
        fields=tuple(sorted({visit.field for visit in visits if visit.disease == disease})),
        figures=tuple(np.array(names)[used].tolist()),
        period=max((site.period for site in sites.values()), default=0),
        dates=dates,
        years=crop_years(dates),
        outbreak=np.array([answer.outbreak for answer in answers], bool),
        steps=steps[..., used],
        last=np.array([answer.last for answer in answers]).reshape(-1, 2),
    )[kept]
    _check_enough(cases)
    return cases


def _answers(scores: Mapping[date, float], question: Question) -> Iterator[_Answer]:
    days = sorted(scores)

    def recent(until: date) -> list[float]:
        """The last two scores, latest first."""
        stop = bisect_right(days, until)
        return [scores[day] for day in days[max(stop - 2, 0) : stop][::-1] if until - day < RECENT]

    for day in days:
        before = next(iter(recent(day - timedelta(1))), None)
        if (outbreak := question.answer(scores[day], before)) is not None:
            foreseen = day - timedelta(question.lead)
            yield _Answer(foreseen, outbreak, [*recent(foreseen), 0, 0][:2])


def crop_years(dates: Array) -> Array:
    """Years that begin after the longest pause in scouting, so that a season over New Year stays whole."""
    days = np.unique(day_of_year(dates))
    if not len(days):
        return days
    start = days[np.diff(days, prepend=days[-1] - 366).argmax()]
    years: Array = dates.astype("M8[Y]").astype(int) + 1970 - (day_of_year(dates) < start)
    return years


def _check_enough(cases: Cases) -> None:
    counts = {
        "outbreaks": (cases.outbreak.sum(), LEAST_OF_EACH),
        "visits without one": ((~cases.outbreak).sum(), LEAST_OF_EACH),
        "years with both": (len(cases.mixed_years), LEAST_YEARS),
    }
    short = [f"{what}: {has}, so {least - has} more" for what, (has, least) in counts.items() if has < least]
    if short:
        raise BadInput(
            f"{cases.disease}: too few records ({'; '.join(short)}). {NEEDS}. "
            f"An outbreak is {cases.question}."
        )
