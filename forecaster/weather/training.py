"""Training forecasters into a model folder."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.weather.classical import Neighbours, SupportVectors
from forecaster.weather.examples import Examples, draw_examples
from forecaster.weather.history import HUMIDITY, LEAD_HOURS, RAIN, Station
from forecaster.weather.model import Forecaster, network_path
from forecaster.weather.networks import Network
from forecaster.weather.physics import daylight
from forecaster.weather.quantiles import LEVELS
from forecaster.weather.settings import Kind
from forecaster.weather.simulation import simulate_soil
from forecaster.weather.trajectories import Patterns
from learning.export import export_network, load_weights
from learning.training import Plan, fit, is_leader

log = logging.getLogger(__name__)

BATCH = 192
PASSES = 2  # over each example
MOST_EXAMPLES = 400_000  # 1.4 GB
PATTERN_COUNT = 5000

CLASSICAL = {Kind.SVM: SupportVectors, Kind.KNN: Neighbours}

# A batch is scored at one lead from each of these spans. Errors an hour apart are nearly the same.
_LEAD_EDGES = LEAD_HOURS * np.linspace(0, 1, 9) ** 1.4
_LEVEL_WEIGHTS = [0.5, 1, 1, 2, 1, 1, 0.5]
_COMMON_SCALE = np.array([[2.5], [10], [0.04]], np.float32)  # soil's is set high, so that it counts less


def train_models(
    stations: Sequence[Station],
    kinds: Sequence[Kind],
    steps: int,
    folder: Path,
    start_from: Path | None = None,
) -> None:
    """Write an ONNX file for each kind. Networks start from those in `start_from`, or from nothing."""
    count = int(np.clip(steps * BATCH // PASSES, 1000, MOST_EXAMPLES))
    log.info("drawing %d examples", count)
    examples = draw_examples(stations, count, varied=not start_from)
    sample = examples.inputs(slice(2))
    job = crc32(examples.outcome[:1000].tobytes() + f"{steps} {start_from}".encode())
    checkpoints = {kind: folder / f"{kind}-{job:08x}.checkpoint" for kind in kinds}
    for seed, kind in enumerate(kinds):
        log.info("training the %s", kind.upper())
        model: torch.nn.Module
        if kind in CLASSICAL:
            model = CLASSICAL[kind](examples)
        else:
            torch.default_generator.manual_seed(seed)
            model = Network(kind, sample)
            if start_from:
                load_weights(model, network_path(start_from, kind))
            plan = Plan(steps, learning_rate=2e-4 if start_from else 4e-3, weight_decay=0.3, seed=seed)
            fit(model, partial(_draw, examples), _loss, plan, checkpoints[kind])
        if is_leader():
            example = {name: torch.from_numpy(part) for name, part in sample._asdict().items()}
            export_network(model, example, ["quantiles"], network_path(folder, kind))
    if is_leader():
        for checkpoint in folder.glob("*.checkpoint"):
            checkpoint.unlink()


def collect_patterns(forecaster: Forecaster, stations: Sequence[Station]) -> Patterns:
    """The errors of forecasts at those stations that have a gauge, if any do: an equal number from each."""
    stations = [station for station in stations if Quantity.RAIN in station.weather] or stations
    random = np.random.default_rng(0)
    parts = []
    for station in stations:
        station = _as_on_a_farm(station, random)
        starts = station.starts(every=5)
        missing = np.isnan(station.after(starts)[:, : HUMIDITY + 1]).sum(axis=(1, 2))
        starts = np.sort(random.choice(starts[missing == missing.min()], PATTERN_COUNT // len(stations) + 1))
        quantiles = forecaster.quantiles(station, starts)
        parts.append(Patterns.of(quantiles, station.after(starts), starts, station.longitude))
    return Patterns(*map(np.concatenate, zip(*parts, strict=True)))


def _as_on_a_farm(station: Station, random: np.random.Generator) -> Station:
    """Hourly means, as a gateway has. Where there is no probe, simulated soil answers the real rain."""
    hours = station.weather.hours
    soil = simulate_soil(station.table(hours)[RAIN], daylight(station), random, "rain")[None].astype(float)
    series = {Quantity.SOIL_MOISTURE: soil, **station.weather.series}
    means = {quantity: (values[:, :-1] + values[:, 1:]) / 2 for quantity, values in series.items()}
    return replace(station, weather=Weather(hours[:-1], means))


def _draw(examples: Examples, random: np.random.Generator) -> list[Tensor]:
    rows = random.integers(len(examples.steps), size=BATCH)
    leads = random.uniform(_LEAD_EDGES[:-1], _LEAD_EDGES[1:]).astype(int)
    # Halfway between counting errors in degrees, and in units of each site's unrest.
    weight = np.sqrt(examples.scale[rows] / _COMMON_SCALE)
    parts = [torch.from_numpy(part[rows]).float() for part in examples[:4]]
    return [*parts, torch.from_numpy(weight), torch.from_numpy(leads)]


def _loss(
    network: Network,
    steps: Tensor,
    context: Tensor,
    day: Tensor,
    outcome: Tensor,
    weight: Tensor,
    leads: Tensor,
) -> Tensor:
    outcome = outcome[..., leads, None]
    miss = outcome.nan_to_num() - network(steps, context, day, leads)
    pinball = miss * miss.new_tensor(LEVELS) + torch.relu(-miss)
    loss: Tensor = (
        pinball * miss.new_tensor(_LEVEL_WEIGHTS) * (outcome.isfinite() * weight[..., None])
    ).mean()
    return loss
