import pytest
import torch

from learning.export import export_network, load_weights
from learning.serving import load_network


def small():
    return torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Dropout(0.5), torch.nn.Linear(4, 2))


def test_a_network_is_the_same_in_onnx_and_back_in_torch(tmp_path):
    network, copy, path = small(), small().eval(), tmp_path / "small.onnx"
    export_network(network, {"rows": torch.zeros(2, 3)}, ["answers"], path)
    load_weights(copy, path)
    for size in (1, 5):
        rows = torch.rand(size, 3)
        [served] = load_network(path).run(["answers"], {"rows": rows.numpy()})
        assert served == pytest.approx(network(rows).detach().numpy(), abs=1e-5)
        assert torch.equal(copy(rows), network(rows))
    assert b"site-packages" not in path.read_bytes()
