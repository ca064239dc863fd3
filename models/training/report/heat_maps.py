"""Grad-CAM: where in a frame a network finds its evidence for one defect."""

from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from camera.images import Image
from models import boxes
from models.inference.tiling import plan_tiles
from models.inference.views import draw_pass
from models.networks.network import Network, as_rgb
from models.training.report.cases import Case

_HEAT_SHARE = 0.55


def grad_cam(
    network: Network, view: Image, xyxy: NDArray[np.floating], class_id: int
) -> tuple[float, NDArray[np.float32]]:
    """The class's best score inside the box, and ReLU(sum_k mean(d score / d A_k) A_k) in 0..1.

    A are the feature maps that the head reads. Those of several strides are added up.
    """
    maps: list[Tensor] = []

    def keep(_: object, inputs: tuple[Any, ...]) -> None:
        maps.extend([inputs[0]] if isinstance(inputs[0], Tensor) else inputs[0])

    rgb = as_rgb(torch.from_numpy(view)[None]).requires_grad_()
    with network.head_module().register_forward_pre_hook(keep):
        cells = network(rgb)[0]
    centres, box = cells[:2].detach().T, torch.from_numpy(xyxy).view(2, 2)
    outside_px = (centres - centres.clamp(box[0], box[1])).abs().sum(dim=1)
    score = cells[4 + class_id][outside_px == outside_px.min()].max()
    heat = torch.zeros(view.shape[:2])
    for grid, slope in zip(
        maps, torch.autograd.grad(score.log(), maps, materialize_grads=True), strict=True
    ):
        evidence = (slope.mean(dim=(2, 3), keepdim=True) * grid.detach()).sum(dim=1, keepdim=True)
        heat += F.interpolate(evidence.relu(), view.shape[:2], mode="bilinear")[0, 0]
    return score.item(), (heat / heat.max().clamp(min=1e-20)).numpy()


def with_heat(network: Network, tile_px: int, image: Image, case: Case) -> Image:
    """The frame, coloured in the view that scores the case higher: its tile, or the whole."""
    plan, box = (
        plan_tiles((image.shape[1], image.shape[0]), tile_px),
        np.array(case.xyxy, np.float32),
    )
    tile = int(boxes.intersection(plan.tiles.astype(np.float32), box[None]).argmax())
    views = [
        (tile, plan.tiles[tile], 1.0),
        (len(plan.tiles), np.array([0, 0, *plan.frame_wh]), plan.whole_scale),
    ]
    explained = []
    fits_a_tile = boxes.long_side(box) <= tile_px
    for view, window, scale in views if fits_a_tile else views[1:]:
        in_view = ((box - np.tile(window[:2], 2)) * scale).astype(np.float32)
        score, heat = grad_cam(
            network, draw_pass(image, plan, plan.passes[view]), in_view, case.class_id
        )
        explained.append((score, heat, window, scale))
    _, heat, (x0, y0, x1, y1), scale = max(explained, key=lambda view: view[0])
    shown = heat[: max(round((y1 - y0) * scale), 1), : max(round((x1 - x0) * scale), 1)]
    levels = cv2.resize((255 * shown).astype(np.uint8), (x1 - x0, y1 - y0))
    canvas = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)
    canvas[y0:y1, x0:x1] = cv2.addWeighted(
        canvas[y0:y1, x0:x1], 1 - _HEAT_SHARE, colours, _HEAT_SHARE, 0
    )
    return np.asarray(canvas, np.uint8)
