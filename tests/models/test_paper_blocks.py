"""The papers' blocks, against their equations worked in plain loops or by hand."""

import itertools

import numpy as np
import pytest
import torch
from scipy.ndimage import correlate
from scipy.special import expit, softmax
from torch import nn
from torch.nn import functional as F

from models import Detections
from models.errors import ModelError
from models.inference.suppression import suppress
from models.networks.architecture import Architecture
from models.networks.area_attention import reorder_attention
from models.networks.hybrid_head import HybridHead
from models.networks.mch import SCCGLU, MultiScaleGhost
from models.networks.size import describe_architecture
from models.networks.ultralytics_parts import AAttn
from models.networks.yolo_al import CPMSCA, UIB, ODConv, ODERepGFPN, SPDConv


@pytest.fixture(autouse=True)
def _seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def filtered(plane, kernel):
    return correlate(plane, np.asarray(kernel, float), mode="constant")


def depthwise(x, layer):
    planes = [filtered(plane, kernel[0]) for plane, kernel in zip(x, layer.weight, strict=True)]
    return np.array(planes) + (0 if layer.bias is None else layer.bias.numpy()[:, None, None])


def pointwise(x, layer):
    return np.einsum("oi,ihw->ohw", layer.weight[..., 0, 0], x) + layer.bias.numpy()[:, None, None]


def test_spd_conv_is_a_point_convolution_of_the_four_sub_maps():
    block, x = SPDConv(3, 5, nn.Identity()).eval(), torch.randn(1, 3, 6, 8)
    weight = block.conv.conv.weight
    parts = itertools.product(range(2), repeat=2)
    expected = sum(
        torch.einsum("oc,bchw->bohw", weight[..., i, j], x[..., i::2, j::2]) for i, j in parts
    )
    assert torch.allclose(block(x), expected, atol=1e-4)


def test_uib_is_depthwise_expand_depthwise_project_and_adds_its_input():
    block, x = UIB(8).eval(), torch.randn(1, 8, 5, 5)
    shapes = [tuple(layer.conv.weight.shape) for layer in block.layers]
    assert shapes == [(8, 1, 3, 3), (32, 8, 1, 1), (32, 1, 3, 3), (8, 32, 1, 1)]
    block.layers[-1].conv.weight.zero_()
    assert torch.equal(block(x), x)


def test_cpmsca():
    def stage(x, part):
        local = depthwise(x, part.local)
        return pointwise(
            local + sum(depthwise(depthwise(local, a), b) for a, b in part.strips), part.mix
        )

    block, x = CPMSCA(3), torch.randn(1, 3, 24, 23)
    assert [strip[0].kernel_size + strip[1].kernel_size for strip in block.first.strips] == [
        (1, k, k, 1) for k in (7, 11, 21)
    ]
    mid = expit(stage(x[0].numpy(), block.first)) * x[0].numpy()
    assert block(x)[0].numpy() == pytest.approx(stage(mid, block.second) * mid, abs=1e-5)


@pytest.mark.parametrize("kernel", [1, 3])
def test_odconv_gives_each_image_the_kernel_of_equation_6(kernel):
    block, batch = ODConv(4, 6, kernel).eval(), torch.randn(3, 4, 5, 7) + torch.randn(3, 4, 1, 1)
    for x, y in zip(batch, block(batch), strict=True):
        logits = block.attend(x.mean(dim=(1, 2))).numpy()
        which, tap, channel, out = np.split(logits, np.cumsum([2, kernel**2, 4]))
        gains = (softmax(which), expit(tap), expit(channel), expit(out))
        weight = np.einsum("n,s,c,f,nscf->fcs", *gains, block.weight).reshape(6, 4, kernel, kernel)
        assert torch.allclose(y, F.conv2d(x, torch.tensor(weight), padding=kernel // 2), atol=1e-5)


def test_the_neck_is_wired_as_efficient_repgfpn():
    neck, given, made = ODERepGFPN((8, 16, 32)).eval(), {}, {}
    for name, part in neck.named_children():
        part.register_forward_hook(
            lambda _, i, o, name=name: given.update({name: i}) or made.update({name: o})
        )
    maps = {f"p{n}": torch.randn(1, 2**n, 2 ** (6 - n), 2 ** (6 - n)) for n in (3, 4, 5)}
    outputs = neck(list(maps.values()))
    known = maps | made | {f"up {k}": F.interpolate(made[k], scale_factor=2.0) for k in "ab"}

    def sources(name):
        return [next(k for k, v in known.items() if torch.equal(v, x)) for x in given[name]]

    assert {name: sources(name) for name in given} == {
        "a": ["p5", "down_p4"],
        "b": ["p4", "down_p3", "up a"],
        "out3": ["p3", "up b"],
        "out4": ["b", "down_out3"],
        "out5": ["a", "down_b", "down_out4"],
        **{f"down_{name}": [name] for name in ("p3", "p4", "b", "out3", "out4")},
    }
    assert [output.shape for output in outputs] == [grid.shape for grid in maps.values()]


def test_multiscale_ghost_sees_every_pixel_and_adds_three_scales():
    block, x = MultiScaleGhost(3, 8).eval(), torch.rand(1, 3, 12, 12)
    block.primary.conv.conv.weight.abs_()
    primary, *ghosts = block(x)[0].split(2)
    assert [ghost.conv.kernel_size[0] for ghost in block.ghosts] == [3, 5, 7]
    for ghost, branch in zip(ghosts, block.ghosts, strict=True):
        assert ghost.numpy() == pytest.approx(
            depthwise(primary.numpy(), branch.conv).clip(0), abs=1e-4
        )
    for y, z in itertools.product(range(2), repeat=2):
        brighter = x.clone()
        brighter[..., y, z] += 1
        assert block(brighter)[0, 0, 0, 0] > primary[0, 0, 0]


def test_sccglu_follows_equations_2_to_7_with_fixed_kernels():
    block, batch = SCCGLU(4), torch.randn(1, 4, 6, 7)
    x, sobel = batch[0].numpy(), np.array([[-1, -2, -1], [0, 0, 0], [1, 2, 1]])
    diagonal = np.array([[0, 1, 2], [-1, 0, 1], [-2, -1, 0]])
    edges = [
        np.abs(filtered(p, k)).mean() for p in x for k in (sobel, sobel.T, diagonal, diagonal[::-1])
    ]
    c = expit(pointwise(pointwise(np.reshape(edges, (-1, 1, 1)), block.w1).clip(0), block.w2))
    e = expit(filtered(x.mean(axis=0), np.array([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]]) / 3))
    s = expit(sum(map(filtered, x, block.spatial.weight[0])) + block.spatial.bias.item())
    g = expit(pointwise(np.vstack([np.broadcast_to(c, x.shape), [s * (1 + e)]]), block.w3))
    assert block(batch)[0].numpy() == pytest.approx(x * g, abs=1e-5)
    assert {name.partition(".")[0] for name, _ in block.named_parameters()} == {
        "w1",
        "w2",
        "w3",
        "spatial",
    }


def test_the_hybrid_head_lists_both_branches_places():
    head = HybridHead((8, 8, 8), 2, "hybrid-head").eval()
    for name, parameter in head.named_parameters():
        if name.split(".")[-2] in ("box", "quality", "classes"):
            parameter.zero_()
    head.get_parameter("branches.anchored.levels.0.classes.bias")[3] = 99  # second anchor and class
    cells = head.decode(head([torch.randn(1, 8, n, n) for n in (4, 2, 1)]))[0].T
    assert len(cells) == 4 * 21
    assert cells[16 + 6].tolist() == [20, 12, 48, 12, 0.25, 0.5]
    assert cells[3 * 21 + 17].tolist() == [24, 8, 32, 32, 0.5, 0.5]


def test_weighted_nms_follows_equations_8_and_9():
    cells = Detections.of(
        [[0, 0, 10, 10], [1, 1, 11, 11], [0, 0, 10, 10]], [0.8, 0.6, 0.7], [0, 0, 1]
    )
    fused = suppress(cells, 0.1, weighted=True)
    assert fused.score == pytest.approx([(0.64 + 0.36) / 1.4, 0.7])
    assert fused.xyxy[0] == pytest.approx(np.array([0, 0, 10, 10]) + 0.6 / 1.4)


@pytest.mark.parametrize(
    ("name", "millions", "gflops"),
    [
        ("yolov8n", 3.0, 8.1),
        ("yolov8n+c2f-us", 2.96, 7.6),
        ("yolov8n+cpmsca", 3.2, 8.3),
        ("yolov8n+ode-repgfpn", 3.3, 8.2),
        ("yolo-al", 3.4, 7.9),
        ("mch-yolov12", 7.0, 17.1),
    ],
)
def test_sizes_are_within_a_tenth_of_the_papers(name, millions, gflops):
    size = describe_architecture(name)
    assert (size["parameters"] / 1e6, size["gflops"]) == pytest.approx((millions, gflops), rel=0.1)


def test_a_name_has_one_spelling():
    assert Architecture.named("YOLOv8n+focaler-wiou+ode-repgfpn+cpmsca+c2f-us").name == "yolo-al"
    assert Architecture.named("yolo12s+sccglu").name == "yolov12s+sccglu"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../yolov8n", "is unknown"),
        ("yolov8n+sccglu", "has no change 'sccglu'"),
        ("yolov12s+hybrid-head+focaler-wiou", "cannot be combined"),
    ],
)
def test_a_wrong_name_says_what_there_is(name, cause):
    with pytest.raises(ModelError, match=cause):
        Architecture.named(name)


def test_odconv_gives_one_image_what_it_gives_it_in_a_batch():
    torch.manual_seed(0)
    block, x = ODConv(4, 6, 3).eval(), torch.randn(2, 4, 5, 7)
    assert torch.allclose(block(x[:1]), block(x)[:1], atol=1e-6)


@pytest.mark.parametrize("areas", [1, 4])
def test_reordered_attention_gives_what_the_stock_block_gives(areas):
    torch.manual_seed(0)
    block, x = AAttn(16, 2, areas).eval(), 5 * torch.randn(2, 16, 4, 6)
    stock = block(x)
    reorder_attention(block)
    assert torch.allclose(block(x), stock, atol=1e-5)
