import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from learning.pace import Cosine, Drop
from learning.training import Plan, fit, is_leader

PLAN = Plan(steps=200, learning_rate=0.1, weight_decay=0)
PLANS = [PLAN, replace(PLAN, momentum=0.9, pace=Cosine(cycles=2), averaging=0.9, checkpoints=5)]


def line():
    torch.manual_seed(0)
    return torch.nn.Linear(2, 1)


def draw(random):
    inputs = torch.from_numpy(random.normal(size=(16, 2)).astype(np.float32))
    return inputs, inputs @ torch.tensor([[2.0], [-1.0]])


def loss(network, inputs, targets):
    return (network(inputs) - targets).square().mean()


@pytest.mark.parametrize("plan", PLANS)
def test_it_learns_and_leaves_frozen_weights_alone(plan):
    network = line()
    network.bias.requires_grad_(False).fill_(0.01)
    fit(network, draw, loss, plan)
    assert network.weight[0].tolist() == pytest.approx([2, -1], abs=0.05)
    assert network.bias.item() == pytest.approx(0.01)
    assert not network.training


def test_cosine_restarts_agree_with_torch():
    optimizer = torch.optim.SGD(line().parameters(), lr=1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=30)
    pace = Cosine(warm_up=5 / 95, cycles=3)
    assert pace(1 / 95) == pytest.approx(0.2)
    for epoch in np.arange(0.5, 90):
        schedule.step(epoch)
        assert pace((5 + epoch) / 95) == pytest.approx(schedule.get_last_lr()[0])


def test_averaging_steadies_a_run_that_never_slows():
    plan = replace(PLAN, learning_rate=0.3, pace=Drop(at=1, to=1))
    errors = []
    for averaging in (0, 0.95):
        network = line()
        fit(network, draw, lambda *batch: loss(*batch).sqrt(), replace(plan, averaging=averaging))
        errors.append(loss(network, *draw(np.random.default_rng(0))).item())
    assert errors[1] < errors[0] / 4


@pytest.mark.parametrize("plan", PLANS)
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, plan):
    unbroken, resumed, checkpoint = line(), line(), tmp_path / "checkpoint"
    fit(unbroken, draw, loss, plan)
    batches = iter(range(130))

    def limited(random):
        next(batches)
        return draw(random)

    with pytest.raises(StopIteration):
        fit(line(), limited, loss, plan, checkpoint)
    batches = iter(range(80))  # too few to start again
    fit(resumed, limited, loss, plan, checkpoint)
    assert torch.equal(resumed.weight, unbroken.weight)


def test_processes_under_torchrun_share_the_steps_that_are_left_and_end_alike(tmp_path):
    batches = iter(range(130))  # one process leaves a checkpoint after 120
    with pytest.raises(StopIteration):
        fit(line(), lambda random: (next(batches), draw(random))[1], loss, PLAN, tmp_path / "checkpoint")
    subprocess.run([sys.executable, __file__], cwd=tmp_path, check=True, timeout=300)
    leader, other = (np.load(tmp_path / f"{leads}.npz") for leads in (True, False))
    assert leader["weight"][0] == pytest.approx([2, -1], abs=0.05)
    assert np.array_equal(leader["weight"], other["weight"])
    assert len(leader["seen"]) == len(other["seen"]) == (PLAN.steps - 120) / 2
    assert not set(leader["seen"]) & set(other["seen"])


def train_as_one_of_two():
    model, seen = line(), []
    fit(model, lambda random: seen.append(random.random()) or draw(random), loss, PLAN, Path("checkpoint"))
    np.savez(f"{is_leader()}.npz", weight=model.weight.detach(), seen=seen)


if __name__ == "__main__":
    # torchrun's own launcher. Forking spares each process the seconds of importing torch and its optimisers.
    from torch.distributed.launcher import LaunchConfig, elastic_launch

    torch.optim.SGD(line().parameters())
    here = {"rdzv_backend": "c10d", "rdzv_endpoint": "127.0.0.1:0", "local_addr": "127.0.0.1"}
    elastic_launch(LaunchConfig(1, 1, 2, start_method="fork", max_restarts=0, **here), train_as_one_of_two)()
