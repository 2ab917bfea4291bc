"""SVM and KNN. Both score a day by its distances from past cases, and are exported like the networks."""

from collections.abc import Sequence

import torch
from sklearn.svm import SVC
from torch import Tensor, nn

from forecaster.outbreaks.trials import Lesson, Trial, balance
from learning.layers import constant, squared_distances

KEPT_OF_EACH = 400  # cases of each answer, which the model must carry with it
RECENT_STEPS = 3


class CaseModel(nn.Module):
    def __init__(self, lesson: Lesson, trial: Trial) -> None:
        super().__init__()
        # However many figures there are, distances stay about the same, and shrink with caution.
        self.columns = constant(trial.columns / (2 * trial.columns.sum().clamp(min=1) * trial.caution).sqrt())
        order = torch.randperm(len(trial.rows), generator=torch.Generator().manual_seed(0))
        answers = (trial.rows & lesson.outbreak, trial.rows & ~lesson.outbreak)
        kept = torch.cat([order[rows[order]][:KEPT_OF_EACH] for rows in answers])
        self.points = constant(self.place(lesson.steps[kept]))
        self.outbreak = lesson.outbreak[kept]

    def place(self, steps: Tensor) -> Tensor:
        earlier, recent = steps[:, :-RECENT_STEPS].mean(1), steps[:, -RECENT_STEPS:].mean(1)
        return torch.cat([earlier * self.columns, recent * self.columns], dim=1)


class SupportVectors(CaseModel):
    GAMMA = 0.5

    def __init__(self, lesson: Lesson, trial: Trial) -> None:
        super().__init__(lesson, trial)
        machine = SVC(gamma=self.GAMMA, class_weight="balanced")
        machine.fit(self.points.numpy(), self.outbreak.numpy())
        self.points = constant(machine.support_vectors_)
        self.duals = constant(machine.dual_coef_[0])
        self.offset = float(machine.intercept_[0])

    def forward(self, steps: Tensor) -> Tensor:
        nearness = torch.exp(-self.GAMMA * squared_distances(self.place(steps), self.points))
        return nearness @ self.duals + self.offset


class Neighbours(CaseModel):
    def __init__(self, lesson: Lesson, trial: Trial) -> None:
        super().__init__(lesson, trial)
        weights = balance(self.outbreak, torch.ones_like(self.outbreak))
        self.votes = constant(torch.where(self.outbreak, weights, -weights))
        self.count = min(round(2 * len(weights) ** 0.5), len(weights))

    def forward(self, steps: Tensor) -> Tensor:
        distances = squared_distances(self.place(steps), self.points)
        furthest = distances.topk(self.count, largest=False).values[:, -1:]
        near = (distances <= furthest + 1e-4).float()  # fields that share their weather tie, and all vote
        return near @ self.votes / (near @ self.votes.abs())


def fit_each(kind: type[CaseModel], lesson: Lesson, trials: Sequence[Trial]) -> list[nn.Module]:
    return [kind(lesson, trial) for trial in trials]
