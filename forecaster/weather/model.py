"""The trained forecaster, as served: a folder with one ONNX file for each kind of model."""

import logging
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from farm.errors import Failure
from forecaster.weather.features import describe
from forecaster.weather.history import FORECAST, HISTORY_HOURS, Hours, Singles, Station
from forecaster.weather.quantiles import adjust
from forecaster.weather.settings import BLEND, Kind
from forecaster.weather.trajectories import Patterns
from learning.folder import CARD, Card, find_model
from learning.serving import Load, load_network

log = logging.getLogger(__name__)

NAME = "weather"
SHIPPED = Path(__file__).with_name("models")
PATTERNS = "patterns.npz"

# With few days to go on, the networks take the air to be as restless as at a common site. So that the spread
# still widens at a wilder one, each quantity's is stretched by this much with one day, and by less with more.
STRANGENESS = np.array([[0.15], [0.15], [0]], np.float32)

_LAG_HOURS = 3  # by which one quantity may end before the others, and still be forecast with them
_AGES = np.arange(HISTORY_HOURS)[::-1]
_BATCH = 32  # to bound the memory


def network_path(folder: Path, kind: Kind) -> Path:
    return folder / f"{kind}.onnx"


class Forecaster:
    """The mean of some of a folder's models."""

    def __init__(self, folder: Path, kinds: Sequence[Kind] = BLEND, load: Load = load_network) -> None:
        self.folder, self.kinds, self.card = folder, tuple(kinds), Card.read(folder)
        self.version = f"{crc32((folder / CARD).read_bytes()):08x} {'+'.join(kinds)}"
        try:
            self._networks = [load(network_path(folder, kind)) for kind in kinds]
        except Exception as error:  # ONNX Runtime's errors have no narrower common class
            raise Failure(f"cannot load the model in {folder}: {error}") from error

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns.read(self.folder / PATTERNS)

    def quantiles(self, station: Station, starts: Hours) -> Singles:
        """`[start, quantity, lead, level]`, each from the hours before its start. NaN if there are none."""
        batches = np.split(starts, range(_BATCH, len(starts), _BATCH))
        return np.concatenate([self._forecast(station.before(batch), station, batch) for batch in batches])

    def latest(self, stations: Sequence[Station]) -> Singles:
        """The same for a few stations of one farm, each from where its weather ends."""
        starts = np.array([station.weather.hours.stop for station in stations])
        history = [station.before(start) for station, start in zip(stations, starts[:, None], strict=True)]
        return self._forecast(np.concatenate(history), stations[0], starts)

    def _forecast(self, history: Singles, station: Station, starts: Hours) -> Singles:
        """The networks take every quantity to be fresh, so one that ended early is shown no later hour."""
        quantiles, known = self._run(history, station, starts), np.isfinite(history)
        for row in range(len(FORECAST)):
            age = known[:, row, ::-1].argmax(axis=1)
            later = age[:, None, None] > _AGES
            if (stale := (age > _LAG_HOURS) & (known & later).any(axis=(1, 2))).any():
                cut = np.where(later, np.nan, history)[stale]
                quantiles[stale, row] = self._run(cut, station, starts[stale])[:, row]
        return quantiles

    def _run(self, history: Singles, station: Station, starts: Hours) -> Singles:
        inputs, base, scale = describe(history, starts, station.latitude, station.longitude)
        total = sum(network.run(None, inputs._asdict())[0] for network in self._networks)
        quantiles = base[..., None] + scale[..., None] / len(self._networks) * total
        days = np.isfinite(history[:, : len(FORECAST)]).sum(axis=2, keepdims=True) / 24
        return adjust(quantiles, widen=1 + STRANGENESS / np.sqrt(np.maximum(days, 1)))


def load_forecaster(
    state_dir: Path | None = None, kinds: tuple[Kind, ...] = BLEND, load: Load = load_network
) -> Forecaster:
    """The farm's own model, or else the shipped one. It is loaded once, and again when it is replaced."""
    folder = find_model(NAME, SHIPPED, state_dir) or SHIPPED / NAME
    return _load(folder, kinds, load, (folder / CARD).stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(folder: Path, kinds: tuple[Kind, ...], load: Load, written: int) -> Forecaster:
    try:
        return Forecaster(folder, kinds, load)
    except Failure as error:
        if folder.parent == SHIPPED:
            raise
        log.error("%s; using the shipped forecaster until that folder is removed or replaced", error)
        return Forecaster(SHIPPED / NAME, kinds, load)
