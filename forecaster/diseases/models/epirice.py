"""EPIRICE: one epidemic simulator, with a set of parameters for each of five rice diseases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE, Limits, Model
from forecaster.diseases.runs import Array, rolling_sum, settle
from forecaster.diseases.tables import curve, grade
from forecaster.diseases.thresholds import fraction

# A day's healthy, latent, infectious and removed sites, and its new infections. A site is a patch of the
# plant that one lesion would fill.
Sites = tuple[float, float, float, float, float]


@dataclass(frozen=True)
class Epidemic:
    """Savary et al. 2012, Table 2, with its misprinted optima corrected."""

    onset_day: int
    first_sites: float  # H0
    most_sites: float  # Sx
    best_rate: float  # Rc
    latent_days: int  # p
    infectious_days: int  # i
    aggregation: float  # a
    growth: float  # RRG
    senescence: float  # RRS
    by_age: Sequence[float]  # evenly spaced, from 0 to 120 days
    by_temperature: dict[float, float]

    @cached_property
    def _curves(self) -> tuple[Array, Array]:
        by_age = np.array([np.linspace(0, 120, len(self.by_age)), self.by_age])
        return by_age, np.array(list(self.by_temperature.items())).T

    def suitability(self, age: Array, temperature: Array, humidity: Array, rain: Array) -> Array:
        """The share of the best infection rate that a day allows."""
        by_age, by_temperature = self._curves
        suited = curve(age, *by_age) * curve(temperature, *by_temperature)
        return np.where((humidity >= 90) | (rain >= 5), suited, 0)

    def run(self, suitability: Sequence[float]) -> Iterator[Sites]:
        """Step from day 1. As in epicrop, a site stays latent, and then infectious, for one day extra."""
        matures, ends = self.latent_days + 1, self.latent_days + self.infectious_days + 2
        infected = [0.0] * ends  # each day's new infections
        healthy, latent, infectious, removed = float(self.first_sites), 0.0, 0.0, 0.0
        best_growth, crowding = self.growth - self.senescence, self.growth / self.most_sites
        for since_onset, suited in enumerate(suitability, 1 - self.onset_day):
            total = healthy + latent + infectious + removed
            if since_onset > 0 and suited and healthy:
                new = infectious * self.best_rate * suited * (healthy / total) ** self.aggregation
            else:
                new = 0.0 if since_onset else 1.0
            yield healthy, latent, infectious, removed, new
            matured, spent = infected[-matures], infected[-ends]
            healthy += healthy * (best_growth - crowding * total) - new - spent
            healthy = healthy if healthy > 0 else 0.0
            latent += new - matured
            infectious += matured - spent
            removed += spent
            infected.append(new)

    def judge(self, days: Days, limits: Limits) -> Figures:
        suited = self.suitability(days.age, days["temperature"], days["humidity"], days["rain"])
        mean = settle(rolling_sum(suited, 5) / 5)
        return {"level": grade(mean, limits["moderate"], limits["high"]), "suitability": suited}

    def intensity(self, days: Days, figures: Figures) -> Array:
        """The share of living sites that are diseased."""
        planted = days.age >= 0
        result = np.zeros(figures["suitability"].shape)
        runs: dict[bytes, list[float]] = {}  # members often agree
        for member, row in zip(result, figures["suitability"][:, planted], strict=True):
            if (key := row.tobytes()) not in runs:
                runs[key] = [
                    sick / (healthy + sick) if (sick := latent + infectious) > 1e-12 else 0.0
                    for healthy, latent, infectious, _, _ in self.run(row.tolist())
                ]
            member[planted] = runs[key]
        return result


# fmt: off
EPIDEMICS = {
    "leaf_blast": Epidemic(
        onset_day=15, first_sites=600, most_sites=30_000, best_rate=1.14, latent_days=5, infectious_days=20,
        aggregation=1, growth=0.1, senescence=0.01,
        by_age=(1, 1, 1, 0.9, 0.8, 0.7, 0.64, 0.59, 0.53, 0.43, 0.32, 0.22, 0.16, 0.09, 0.03, 0.02, 0.02,
                0.02, *[0.01] * 7),
        by_temperature={10: 0, 15: 0.5, 20: 1, 25: 0.6, 30: 0.2, 35: 0.05, 40: 0.01, 45: 0},
    ),
    "brown_spot": Epidemic(
        onset_day=20, first_sites=600, most_sites=100_000, best_rate=0.61, latent_days=6, infectious_days=19,
        aggregation=1, growth=0.1, senescence=0.01,
        by_age=(0.35, 0.35, 0.35, 0.47, 0.59, 0.71, 1),
        by_temperature={15: 0, 20: 0.06, 25: 1, 30: 0.85, 35: 0.16, 40: 0},
    ),
    "bacterial_blight": Epidemic(
        onset_day=20, first_sites=100, most_sites=3200, best_rate=0.87, latent_days=5, infectious_days=30,
        aggregation=4, growth=0.1, senescence=0.01,
        by_age=(1, 1, 1, 0.9, 0.62, 0.43, *[0.41] * 7),
        by_temperature={16: 0, 19: 0.29, 22: 0.44, 25: 0.9, 28: 0.9, 31: 1, 34: 0.88, 37: 0.01, 40: 0},
    ),
    "sheath_blight": Epidemic(
        onset_day=30, first_sites=25, most_sites=800, best_rate=0.46, latent_days=3, infectious_days=120,
        aggregation=2.8, growth=0.2, senescence=0.005,
        by_age=(*[0.84] * 7, 0.88, 0.88, 1, 1, 1, 1),
        by_temperature={12: 0, 16: 0.42, 20: 0.94, 24: 0.94, 28: 1, 32: 0.85, 36: 0.64, 40: 0},
    ),
    "tungro": Epidemic(
        onset_day=25, first_sites=100, most_sites=100, best_rate=0.18, latent_days=6, infectious_days=120,
        aggregation=1, growth=0.1, senescence=0.01,
        by_age=(1, 1, 0.98, 0.73, 0.51, 0.34, 0, 0, 0),
        by_temperature={9: 0, 10: 0.13, 13.1111: 0.65, 16.2222: 0.75, 19.3333: 0.83, 22.4444: 0.89,
                        25.5555: 0.93, 28.6666: 0.97, 31.7777: 1, 34.8888: 0.96, 37.9999: 0.93, 40: 0},
    ),
}
# fmt: on

MODELS = tuple(
    Model(
        name=f"epirice_{name}",
        title=f"EPIRICE for {name.replace('_', ' ')}",
        disease="bacterial_leaf_blight" if name == "bacterial_blight" else name,
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY, RAIN),
        source="Savary et al. 2012, Crop Prot. 34:6, stepped as in the R package epicrop 0.0.2",
        holds="An unmanaged epidemic in a susceptible crop, for its first 120 days. Intensities cannot be "
        "compared between diseases.",
        rule="The value is the published model's intensity. It has no action threshold, so the level is a "
        "house rule: the 5-day mean of how well age, warmth and wetness suit infection, moderate from 0.3 "
        "and high from 0.6.",
        unit="intensity",
        measure=lambda hours, limits: hours.daily_means,
        judge=epidemic.judge,
        simulate=epidemic.intensity,
        reason="daily_means",
        thresholds={
            "moderate": fraction(0.3, "5-day suitability that makes a moderate level"),
            "high": fraction(0.6, "5-day suitability that makes a high level"),
        },
        ascending=(("moderate", "high"),),
        caveat="house rule",
        counts_days=True,
        lead_days=4,
    )
    for name, epidemic in EPIDEMICS.items()
)
