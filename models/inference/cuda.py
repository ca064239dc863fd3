"""The CUDA back end: a frame is uploaded once, and only the cells that score come back."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from models.detections import Detections
from models.inference.backend import read_cells
from models.inference.tiling import PAD_GREY, TilePlan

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
        rows = cells[~(cells[..., -2] < floor)].cpu().numpy()  # the negation lets NaN through
        views = (rows[rows[:, -1] == view, :-2] for view in range(plan.view_count))
        return [read_cells(view.T, floor) for view in views]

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
        """(views, cells, columns): the network's output, then the best score and the view."""
        rgb = frame.flip(-1).permute(2, 0, 1).to(self._dtype) / 255
        method = "area" if plan.whole_scale < 1 else "bilinear"
        views = [rgb[:, y0:y1, x0:x1] for x0, y0, x1, y1 in plan.tiles.tolist()]
        views.append(F.interpolate(rgb[None], plan.whole_wh[::-1], mode=method)[0])
        batches = (views[i : i + _MAX_BATCH] for i in range(0, len(views), _MAX_BATCH))
        output = torch.cat([self._network(_stacked(batch, plan.tile_px)) for batch in batches])
        best = output[:, 4:].amax(dim=1).masked_fill(~output.isfinite().all(dim=1), torch.nan)
        view = torch.arange(len(views), device=frame.device)[:, None].expand_as(best)
        columns = [*output.unbind(1), best, view]
        return torch.stack([column.float() for column in columns], dim=-1)


def _stacked(views: list[Tensor], tile_px: int) -> Tensor:
    batch = views[0].new_full((len(views), tile_px, tile_px, 3), PAD_GREY / 255).permute(0, 3, 1, 2)
    for slot, view in zip(batch, views, strict=True):
        slot[:, : view.shape[1], : view.shape[2]] = view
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
