"""The papers' losses, against values worked out by hand."""

import math

import numpy as np
import pytest
import torch

from models.networks.architecture import Architecture
from models.networks.hybrid_head import Guesses, HybridHead
from models.training.learner import Learner, objective_for
from models.training.losses.hybrid import (
    HybridObjective,
    anchor_free_terms,
    anchored_terms,
    fitted_anchors,
)
from models.training.losses.stock import FocalerLoss

# Two 4 x 4 boxes, apart by (2, 1): they share 6 of 26, inside a hull of 6 x 5.
GUESS, TRUTH = torch.tensor([[0.0, 0, 4, 4]]), torch.tensor([[2.0, 1, 6, 5]])
IOU, DISTANCE = 6 / 26, 5 / 61
FOCALER = IOU - IOU / 0.95
LN2 = math.log(2)


def gain(beta):
    return beta / (3 * 1.9 ** (beta - 3))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("focaler-ciou", 1 - IOU + DISTANCE),
        ("focaler-giou", 1 - IOU + 4 / 30),
        ("focaler-wiou", gain((1 - IOU) / 0.5) * math.exp(DISTANCE) * (1 - IOU)),
    ],
)
def test_focaler_losses(kind, expected):
    loss = FocalerLoss(kind)
    loss.mean_iou_loss.fill_(0.5)
    assert loss(GUESS, TRUTH).item() == pytest.approx(expected + FOCALER, abs=1e-5)


def test_focaler_saturates_at_0_95():
    near = torch.tensor([[0.0, 0, 100, 97]])
    loss = FocalerLoss("focaler-giou")(near, torch.tensor([[0.0, 0, 100, 100]]))
    assert loss.item() == pytest.approx(0.03 + 0.97 - 1, abs=1e-5)


def test_wiou_moves_its_mean_only_in_training_and_detaches_its_gain_and_hull():
    loss, guess = FocalerLoss("focaler-wiou").eval(), GUESS.clone().requires_grad_()
    loss(guess, TRUTH).backward()
    assert loss.mean_iou_loss == 1
    d_iou, d_distance = 6 * 4 / 26**2, -2 / 61  # by the left side
    wise = gain(1 - IOU) * math.exp(DISTANCE) * (d_distance * (1 - IOU) - d_iou)
    assert guess.grad[0, 0].item() == pytest.approx(wise + d_iou * (1 - 1 / 0.95), abs=1e-5)
    loss.train()(GUESS, TRUTH)
    assert loss.mean_iou_loss.item() == pytest.approx(1 - 0.01 * IOU)


def guesses(anchor=None):
    """Two cells of stride 8, each with logits of 0 and a 40 x 20 box on its centre."""
    centre = torch.tensor([[20.0, 300], [12, 300]])
    xywh = torch.cat([centre, torch.tensor([[40.0, 40], [20, 20]])])[None]
    return Guesses(
        xywh, torch.zeros(1, 1, 2), torch.zeros(1, 2, 2), centre, torch.full([2], 8.0), anchor
    )


LABELS = torch.tensor([[[2.0, 2, 42, 22], [0, 0, 1, 1]]]), torch.tensor([[1, -1]])
SHARED, HULL = 38 / 42, 42**2 + 20**2
ANCHORED = {"ciou": 1 - SHARED + 4 / HULL, "bce": 4 * LN2}
FREE = {"giou": 1 - SHARED, "focal": (0.25 + 3 * 0.75) * 0.25 * LN2, "centerness": LN2}


def test_the_five_terms_and_their_weights():
    anchored, free = guesses(torch.full((2, 2), 30.0)), guesses()
    terms = anchored_terms(anchored, *LABELS) | anchor_free_terms(free, *LABELS)
    assert {k: v.item() for k, v in terms.items()} == pytest.approx(ANCHORED | FREE, abs=1e-5)
    total = HybridObjective()({"anchored": anchored, "free": free}, LABELS)
    assert total.item() == pytest.approx(
        np.dot([1.5, 1, 1.2, 2, 0.8], [*(ANCHORED | FREE).values()]), abs=1e-4
    )


def test_objectness_learns_the_overlap_and_centerness_the_place_in_the_box():
    anchored, free = guesses(torch.full((2, 2), 30.0)), guesses()
    for found in (anchored, free):
        found.quality.requires_grad_()
    anchored_terms(anchored, *LABELS)["bce"].backward()
    anchor_free_terms(free, *LABELS)["centerness"].backward()
    assert (0.5 - anchored.quality.grad).ravel().tolist() == pytest.approx(
        [1 - ANCHORED["ciou"], 0], abs=1e-5
    )
    assert 0.5 - free.quality.grad[0, 0, 0].item() == pytest.approx(math.sqrt(18 / 22))


def test_a_speck_between_cells_that_suits_no_anchor_is_still_learnt():
    speck = torch.tensor([[[22.0, 13, 24, 15]]]), torch.tensor([[0]])
    assert anchored_terms(guesses(torch.full((2, 2), 300.0)), *speck)["ciou"] > 0.9
    assert anchor_free_terms(guesses(), *speck)["giou"] > 0.9


def test_anchors_are_fitted_to_the_sizes_smallest_first():
    sizes = np.array([(w, h) for w in (6, 40, 200) for h in (8, 50, 300)], float)
    anchors = fitted_anchors(np.repeat(sizes, 5, axis=0)).reshape(9, 2)
    misfit = np.abs(np.log(sizes[:, None] / anchors)).max(axis=2).min(axis=1)
    assert (np.sort(misfit)[-2] < 1, (np.diff(anchors.prod(axis=1)) >= 0).all()) == (True, True)
    assert fitted_anchors(np.array([[40.0, 40]])) == pytest.approx(40, rel=0.25)


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"yolov8n+{change}"
            for change in ("c2f-us+c2f-us-deep", "cpmsca+focaler-giou", "focaler-ciou")
        ),
        *(
            f"yolov12n+{change}"
            for change in ("multiscale-ghost", "sccglu-all", "anchor-head", "anchor-free-head")
        ),
        *("yolo-al", "mch-yolov12n", "yolo11n"),
    ],
)
def test_every_parameter_gets_a_finite_gradient_with_labels_or_without(name):
    """DDP waits for each of them, even on a batch of clean crops."""
    architecture = Architecture.named(name)
    network = architecture.build(2)
    learner = Learner(network, objective_for(architecture, network)).train()
    for class_id in (1, -1):
        learner.zero_grad()
        targets = torch.tensor([[[8.0, 8, 40, 30]]] * 2), torch.full((2, 1), class_id)
        learner(torch.randint(256, (2, 64, 64, 3), dtype=torch.uint8), targets).backward()
        learnt = (p for p in learner.parameters() if p.requires_grad)
        assert all(p.grad is not None and p.grad.isfinite().all() for p in learnt)


def test_a_long_thin_box_goes_to_a_fine_level_and_a_large_one_to_a_coarse_one():
    head = HybridHead((8, 8, 8), 1, "anchor-free-head")
    found = head([torch.randn(2, 8, n, n) for n in (32, 16, 8)])["free"]
    found.quality.retain_grad()
    xyxy = torch.tensor([[[67.0, 0, 78, 250]], [[0, 0, 250, 250]]])
    anchor_free_terms(found, xyxy, torch.zeros(2, 1, dtype=torch.long))["centerness"].backward()
    thin, large = (found.stride[learning[0] != 0].tolist() for learning in found.quality.grad)
    assert (thin, set(large)) == ([8] * 6, {32})
