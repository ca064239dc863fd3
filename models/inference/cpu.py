"""The CPU back end: OpenVINO, with every core at work."""

import numpy as np
import openvino as ov
from openvino.preprocess import PrePostProcessor

from camera.images import Image
from models.detections import Detections
from models.inference.backend import Reader, read_cells
from models.inference.tiling import Pass, TilePlan
from models.inference.views import draw_pass


def with_pixel_input(graph: ov.Model) -> ov.Model:
    """Turns a graph of planar RGB in 0..1 into one that takes 8-bit BGR pixels as they lie."""
    steps = PrePostProcessor(graph)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).reverse_channels().scale(255)
    steps.output().tensor().set_element_type(ov.Type.f32)
    return steps.build()


def read_graph(xml: bytes, weights: bytes) -> ov.Model:
    return ov.Core().read_model(xml, ov.Tensor(np.frombuffer(weights, np.uint8).copy()))


def has_bf16() -> bool:
    return "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class CpuBackend:
    """Runs a graph with pixel input. `precision` is `INT8` if it is quantised, `BF16` or `FP32`."""

    def __init__(self, graph: ov.Model, precision: str, read: Reader = read_cells) -> None:
        core = ov.Core()
        settings = {
            # Tiles get a core each, and the cores work on a block of tiles together.
            "PERFORMANCE_HINT": "LATENCY" if graph.is_dynamic() else "THROUGHPUT",
            # Left to itself OpenVINO would decode an INT8 graph's boxes in bf16, pixels off.
            "INFERENCE_PRECISION_HINT": "bf16" if precision == "BF16" else "f32",
            "ENABLE_CPU_PINNING": "NO",
        }
        compiled = core.compile_model(graph, "CPU", settings)
        # A spare request is filled while the others run, so no core waits for Python.
        spare = compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS") + 1
        self._requests = ov.AsyncInferQueue(compiled, spare)
        self._read = read
        processor = " ".join(core.get_property("CPU", "FULL_DEVICE_NAME").split())
        self.description = f"CPU ({processor}), {precision}"

    def run(self, image: Image, plan: TilePlan, floor: float) -> list[Detections]:
        found: dict[int, Detections] = {}
        running: dict[int, tuple[Pass, Image]] = {}

        def collect(slot: int) -> None:
            self._requests[slot].wait()
            one, _ = running.pop(slot)
            for share, cells in one.split(self._requests[slot].get_output_tensor().data[0]):
                found[share.view] = self._read(cells, floor).shifted(*share.shift_xy)

        try:
            for one in plan.passes:
                pixels = draw_pass(image, plan, one)
                slot = self._requests.get_idle_request_id()
                if slot in running:
                    collect(slot)
                running[slot] = one, pixels  # the request reads them where they lie
                self._requests.start_async(pixels[None], share_inputs=True)
            for slot in list(running):
                collect(slot)
        finally:
            self._requests.wait_all()
        return [found[view] for view in range(plan.view_count)]
