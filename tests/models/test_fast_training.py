"""What lets alunet learn more in the same time."""

import copy

import numpy as np
import pytest
import torch

from models.inference.conversion import to_graph
from models.networks.alunet import AluNet
from models.training.folding import fold_norms
from models.training.healing import clean_grain, healed, is_all_band
from models.training.labels import LabelledFrame, Labels
from models.training.muon import Muon, orthogonalised
from models.training.quantising import quantise
from tests.pictures import bar


def test_folded_norms_give_the_same_output_and_gradients():
    torch.manual_seed(0)
    plain, rgb = AluNet(2).double(), torch.rand(2, 3, 64, 64).double()
    with torch.no_grad():
        plain(rgb)  # batch norm's statistics leave 0 and 1
    folded = copy.deepcopy(plain.eval())
    fold_norms(folded)
    outputs = [torch.cat(network.cells(rgb), dim=1) for network in (plain, folded)]
    assert torch.allclose(*outputs)
    sum(output.square().sum() for output in outputs).backward()
    for one, other in zip(plain.parameters(), folded.parameters(), strict=True):
        assert torch.allclose(one.grad, other.grad)


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_orthogonalising_evens_out_singular_values_and_keeps_directions(shape):
    torch.manual_seed(0)
    u, _, v = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    evened = u.T @ orthogonalised(u @ torch.logspace(0, -2, 8).diag() @ v) @ v.T
    assert torch.allclose(evened, torch.eye(8), atol=0.35)


def test_muon_fits_every_kind_of_layer_and_resumes_from_its_state():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Conv2d(4, 4, 3, groups=4), torch.nn.Conv2d(4, 6, 1))
    x, before = torch.randn(8, 4, 6, 6), copy.deepcopy(layers)
    wanted, state = 2 * before(x).detach() + 0.3, None
    for _ in range(150):
        optimiser = Muon([{"params": layers.parameters(), "lr": 0.01}], (0.9, 0.99), bf16=False)
        optimiser.load_state_dict(state or optimiser.state_dict())
        optimiser.zero_grad()
        (loss := (layers(x) - wanted).square().mean()).backward()
        optimiser.step()
        state = optimiser.state_dict()
    assert loss < 0.02 * (before(x) - wanted).square().mean()
    assert not any(map(torch.equal, layers.parameters(), before.parameters()))


def labelled(image, x0, y0, x1, y1):
    labels = Labels.of(((x0 + x1) / 2, (y0 + y1) / 2), np.diag([x1 - x0, y1 - y0]) / 2, 0)
    return LabelledFrame(image, labels)


def test_a_twin_loses_the_crazing_and_keeps_the_groove_and_the_belt():
    rng, clean = np.random.default_rng(0), bar(wh=(800, 600), rows=(100, 500))
    crazed = clean.copy()
    crazed[110:490][rng.random((380, 800)) < 0.03] = 220
    frame, donor = labelled(crazed, 0, 100, 800, 500), labelled(clean, 0, 200, 40, 240)
    assert (is_all_band(frame), is_all_band(donor)) == (True, False)
    assert clean_grain(frame, rng) is None
    twin = healed(frame, clean_grain(donor, rng)).image
    assert twin[150:480, 24:-24].max() < 175
    assert twin[150:480, 24:-24].std() == pytest.approx(1.5, abs=0.4)
    assert twin[132].mean() < 120
    assert np.array_equal(twin[:70], crazed[:70])


def test_edge_filters_still_sum_to_zero_in_int8():
    torch.manual_seed(0)
    network = AluNet(2).eval()
    stem = network.get_parameter("backbone.0.0.weight").data
    stem -= stem.mean(dim=(1, 2, 3), keepdim=True)
    graph = quantise(to_graph(network, 64), [bar(wh=(64, 64), rows=(10, 60))], network)
    [levels] = [
        node.data
        for node in graph.get_ops()
        if node.get_type_name() == "Constant" and list(node.shape) == [32, 3, 3, 3]
    ]
    assert levels.dtype == np.int8
    assert not levels.sum(axis=(1, 2, 3)).any()
