"""ONNX detection weights, in either layout that Ultralytics exports."""

import ast

import onnx
import openvino as ov
from google.protobuf.message import DecodeError

from models.inference.backend import Reader, read_cells, read_ranking
from models.inference.cpu import with_pixel_input
from models.inference.manifest import ONNX_ARCH, STOCK_TILE_PX, Manifest

MANIFEST_KEY = "alusight"


def read_onnx(data: bytes) -> tuple[ov.Model, Reader, Manifest]:
    metadata = _metadata(data)
    if (task := metadata.get("task", "detect")) != "detect":
        raise ValueError(f"it is a {task} model, not a box detector")
    graph = ov.Core().read_model(data)
    if len(graph.inputs) != 1 or len(graph.outputs) != 1:
        raise ValueError("a detector has one input and one output")
    shape = graph.input().partial_shape
    exported_px = max(ast.literal_eval(metadata.get("imgsz", f"[{STOCK_TILE_PX}]")))
    tile_px = shape[3].get_length() if len(shape) == 4 and shape[3].is_static else exported_px
    wanted = ov.PartialShape([1, 3, tile_px, tile_px])
    if not shape.compatible(wanted):
        raise ValueError(f"its input is {shape}; export it for one square RGB image")
    graph.reshape(wanted)
    output = graph.output().partial_shape
    if output.is_dynamic or len(output) != 3:
        raise ValueError(f"its output is {output}; export it as a detector, without NMS")
    _, rows, columns = output.to_shape()
    names = ast.literal_eval(metadata.get("names", "{}"))
    classes = [str(names[class_id]) for class_id in range(len(names))]
    if columns == 6 and classes and metadata.get("end2end") == "True":
        read: Reader = read_ranking
    elif 4 < rows < columns and len(classes) in (0, rows - 4):
        read, classes = read_cells, classes or [f"class_{i}" for i in range(rows - 4)]
    else:
        raise ValueError(f"its output is {output}, not [1, 4 + classes, boxes] or end-to-end")
    manifest = Manifest.untuned(ONNX_ARCH, classes, tile_px)
    if MANIFEST_KEY in metadata:
        manifest = Manifest.from_json(metadata[MANIFEST_KEY].encode())
        if (manifest.classes, manifest.tile_px) != (classes, tile_px):
            raise ValueError("its description does not match its graph")
    return with_pixel_input(graph), read, manifest


def _metadata(data: bytes) -> dict[str, str]:
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.node:
        raise ValueError(
            "it is not an Alusight model, Ultralytics .pt weights or ONNX, or it is cut short"
        )
    if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
        raise ValueError("its weights are in other files; export it as one file")
    return {entry.key: entry.value for entry in model.metadata_props}
