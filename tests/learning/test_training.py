import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from learning.training import Plan, fit

PLAN = Plan(steps=200, learning_rate=0.1, weight_decay=0)


def line():
    torch.manual_seed(0)
    return torch.nn.Linear(2, 1)


def draw(random):
    inputs = torch.from_numpy(random.normal(size=(16, 2)).astype(np.float32))
    return inputs, inputs @ torch.tensor([[2.0], [-1.0]])


def loss(network, inputs, targets):
    return (network(inputs) - targets).square().mean()


def test_it_learns_and_leaves_frozen_weights_alone():
    network = line()
    network.bias.requires_grad_(False).fill_(0.01)
    fit(network, draw, loss, PLAN)
    assert network.weight[0].tolist() == pytest.approx([2, -1], abs=0.05)
    assert network.bias.item() == pytest.approx(0.01)
    assert not network.training


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    unbroken, resumed, checkpoint = line(), line(), tmp_path / "checkpoint"
    fit(unbroken, draw, loss, PLAN)
    batches = iter(range(130))

    def limited(random):
        next(batches)
        return draw(random)

    with pytest.raises(StopIteration):
        fit(line(), limited, loss, PLAN, checkpoint)
    batches = iter(range(80))  # too few to start again
    fit(resumed, limited, loss, PLAN, checkpoint)
    assert torch.equal(resumed.weight, unbroken.weight)


def test_processes_under_torchrun_share_the_steps_and_end_alike(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, "--nproc-per-node=2", __file__], cwd=tmp_path, check=True, timeout=300)
    leader, other = (np.load(tmp_path / f"{leads}.npz") for leads in (True, False))
    assert leader["weight"][0] == pytest.approx([2, -1], abs=0.05)
    assert np.array_equal(leader["weight"], other["weight"])
    assert len(leader["seen"]) == len(other["seen"]) == PLAN.steps / 2
    assert not set(leader["seen"]) & set(other["seen"])


if __name__ == "__main__":
    from learning.training import is_leader

    model, seen = line(), []
    fit(model, lambda random: seen.append(random.random()) or draw(random), loss, PLAN, Path("checkpoint"))
    np.savez(f"{is_leader()}.npz", weight=model.weight.detach(), seen=seen)
