"""SVM and KNN. scikit-learn fits them, and what it learns is exported and served like a network."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from torch import Tensor, nn

from forecaster.weather.examples import Examples
from forecaster.weather.features import GUESSES
from forecaster.weather.history import FORECAST, LEAD_HOURS
from forecaster.weather.quantiles import LEVELS
from learning.layers import constant, split_last, squared_distances

KEPT = 3000  # examples, which both models must carry with them
INPUT_AXES = 32
OUTPUT_AXES = 24


def _flatten(steps: Tensor, context: Tensor, day: Tensor) -> Tensor:
    guesses = split_last(day[..., : len(FORECAST) * GUESSES].transpose(1, 2), 3).mean(3)
    return torch.cat([steps[:, -24:].flatten(1), context, guesses.flatten(1)], dim=1)


class ExampleModel(nn.Module, ABC):
    """Forecasts from the examples near this history, along the few axes that say most about the outcome."""

    def __init__(self, examples: Examples) -> None:
        super().__init__()
        inputs = examples.inputs(slice(10 * KEPT))
        flat = _flatten(*map(torch.from_numpy, inputs)).numpy()
        outcome = examples.outcome[: len(flat)].astype(np.float32)
        filled = np.nan_to_num(outcome).clip(-4, 4).reshape(len(flat), -1)

        centred = flat - flat.mean(axis=0)
        stiffness = 0.1 * len(flat) * np.eye(flat.shape[1])
        slopes = np.linalg.solve(centred.T @ centred + stiffness, centred.T @ filled)
        axes = slopes @ PCA(INPUT_AXES, random_state=0).fit(centred @ slopes).components_.T
        points = flat @ axes
        axes, points = axes / points.std(axis=0).sum(), points / points.std(axis=0).sum()
        targets = PCA(OUTPUT_AXES, random_state=0).fit(filled)

        # Neighbouring rows are from the same weeks, so keep rows from all over.
        kept = np.arange(len(flat)) % max(len(flat) // KEPT, 2) == 0
        self.axes, self.points = constant(axes), constant(points[kept])
        self.shapes = constant(targets.components_)
        self.learn(points[kept], targets.transform(filled[kept]))

        self.spread = constant(np.zeros((len(FORECAST), LEAD_HOURS, len(LEVELS))))
        others = np.flatnonzero(~kept)[:: max(len(flat) // KEPT, 1)]
        middle = self(*(torch.from_numpy(part[others]) for part in inputs))[..., 0].numpy()
        spread = np.nanquantile(outcome[others] - middle, LEVELS, axis=0)
        self.spread = constant(np.nan_to_num(np.moveaxis(spread, 0, -1)))

    @abstractmethod
    def learn(self, points: np.ndarray, targets: np.ndarray) -> None: ...

    @abstractmethod
    def predict(self, squared: Tensor) -> Tensor: ...

    def forward(self, steps: Tensor, context: Tensor, day: Tensor) -> Tensor:
        here = _flatten(steps, context, day) @ self.axes
        middle = self.predict(squared_distances(here, self.points)) @ self.shapes
        return middle.reshape(-1, *self.spread.shape[:2], 1) + self.spread


class SupportVectors(ExampleModel):
    def learn(self, points: np.ndarray, targets: np.ndarray) -> None:
        self.gamma = float(0.1 / points.var(axis=0).sum())
        kernel = rbf_kernel(points, gamma=self.gamma)
        duals, offsets = np.zeros(targets.shape), np.zeros(targets.shape[1])
        for axis, target in enumerate(targets.T):
            machine = SVR(kernel="precomputed", C=target.std(), epsilon=0.2 * target.std()).fit(
                kernel, target
            )
            duals[machine.support_, axis], offsets[axis] = machine.dual_coef_[0], machine.intercept_[0]
        self.duals, self.offsets = constant(duals), constant(offsets)

    def predict(self, squared: Tensor) -> Tensor:
        return torch.exp(-self.gamma * squared) @ self.duals + self.offsets


class Neighbours(ExampleModel):
    def learn(self, points: np.ndarray, targets: np.ndarray) -> None:
        choices = {"n_neighbors": [10, 20, 40, 80]}
        search = GridSearchCV(KNeighborsRegressor(), choices, scoring="neg_mean_absolute_error")
        self.count = search.fit(points, targets).best_params_["n_neighbors"]
        self.targets = constant(targets)

    def predict(self, squared: Tensor) -> Tensor:
        return self.targets[squared.topk(self.count, largest=False).indices].mean(1)
