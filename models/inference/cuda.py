"""The CUDA back end: a frame is uploaded once, and only the cells that score come back."""

import copy
import itertools
from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from models.detections import Detections
from models.inference.backend import read_cells
from models.inference.tiling import PAD_GREY, Pass, TilePlan

_MAX_BATCH = 32
_FRAME_SIZES_KEPT = 8
_WARM_UP_RUNS = 3


class CudaBackend:
    """`fast` is FP16 replayed from a CUDA graph; otherwise plain FP32.

    On the device `cpu` it runs the same steps in PyTorch, as the float reference.
    """

    def __init__(self, network: nn.Module, device: str, fast: bool) -> None:
        self._device = torch.device(device)
        self._on_gpu = self._device.type == "cuda"
        self._fast = fast
        self._dtype = torch.float16 if fast else torch.float32
        self._network = copy.deepcopy(network).eval()
        self._network.to(self._device, self._dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._pipelines: dict[tuple[int, int], Callable[[NDArray[np.uint8]], Tensor]] = {}
        name = f"GPU ({torch.cuda.get_device_name(self._device)})" if self._on_gpu else "CPU"
        self.description = f"{name}, {'FP16' if fast else 'FP32'}"

    @torch.inference_mode()
    def run(self, image: NDArray[np.uint8], plan: TilePlan, floor: float) -> list[Detections]:
        if plan.frame_wh not in self._pipelines:
            if len(self._pipelines) == _FRAME_SIZES_KEPT:
                del self._pipelines[next(iter(self._pipelines))]
            self._pipelines[plan.frame_wh] = self._pipeline(plan)
        cells = self._pipelines[plan.frame_wh](image)
        rows = cells[~(cells[:, -2] < floor)].cpu().numpy()  # the negation lets NaN through
        found = {
            view: read_cells(rows[rows[:, -1] == view, :-2].T, floor).shifted(*shift_xy)
            for one in plan.passes
            for view, _, _, shift_xy in one.shares
        }
        return [found[view] for view in range(plan.view_count)]

    def _pipeline(self, plan: TilePlan) -> Callable[[NDArray[np.uint8]], Tensor]:
        """Buffers, and a graph that is bound to them, for one size of frame."""
        shape = (*plan.frame_wh[::-1], 3)
        staged = torch.zeros(shape, dtype=torch.uint8, pin_memory=self._on_gpu)
        frame = torch.zeros(shape, dtype=torch.uint8, device=self._device)

        def compute() -> Tensor:
            return self._cells(frame, plan)

        launch = _captured(compute) if self._on_gpu and self._fast else compute

        def upload_and_launch(image: NDArray[np.uint8]) -> Tensor:
            staged.numpy()[:] = image
            frame.copy_(staged, non_blocking=True)
            return launch()

        return upload_and_launch

    def _cells(self, frame: Tensor, plan: TilePlan) -> Tensor:
        """(cells, columns) of all views: the network's output, then the best score and the view."""
        rgb = frame.flip(-1).permute(2, 0, 1).to(self._dtype) / 255
        outputs = {
            share.view: cells
            for batch in _batches(plan)
            for one, answer in zip(batch, self._network(_stacked(rgb, plan, batch)), strict=True)
            for share, cells in one.split(answer)
        }
        output = torch.cat(list(outputs.values()), dim=1).float()
        best = output[4:].amax(dim=0).masked_fill(~output.isfinite().all(dim=0), torch.nan)
        view_of = torch.cat([best.new_full(cut.shape[1:], view) for view, cut in outputs.items()])
        return torch.vstack([output, best, view_of]).T


def _batches(plan: TilePlan) -> Iterator[list[Pass]]:
    """Of inputs that are alike, with no more pixels than `_MAX_BATCH` tiles hold."""
    for (width, height), run in itertools.groupby(plan.passes, lambda one: one.input_wh):
        alike, size = list(run), max(_MAX_BATCH * plan.tile_px**2 // (width * height), 1)
        yield from (alike[i : i + size] for i in range(0, len(alike), size))


def _stacked(rgb: Tensor, plan: TilePlan, passes: list[Pass]) -> Tensor:
    shape = (len(passes), *passes[0].input_wh[::-1], 3)
    batch = rgb.new_full(shape, PAD_GREY / 255).permute(0, 3, 1, 2)
    for slot, one in zip(batch, passes, strict=True):
        if one.xyxy:
            x0, y0, x1, y1 = one.xyxy
            pixels = rgb[:, y0:y1, x0:x1]
        else:
            method = "area" if plan.whole_scale < 1 else "bilinear"
            pixels = F.interpolate(rgb[None], plan.whole_wh[::-1], mode=method)[0]
        slot[:, : pixels.shape[1], : pixels.shape[2]] = pixels
    return batch


def _captured(compute: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """Records `compute` as a CUDA graph. Each replay overwrites the tensor that it returns."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.backends.cudnn.flags(enabled=True, benchmark=True):
        with torch.cuda.stream(side):  # cuDNN picks its kernels now, which a capture forbids
            for _ in range(_WARM_UP_RUNS):
                compute()
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = compute()

    def replay() -> Tensor:
        graph.replay()
        return result

    return replay
