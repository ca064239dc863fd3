"""Alusight's model file: one zip archive of plain data. docs/models.md gives the format."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.detections import Detections
from models.inference.manifest import ONNX_ARCH, STOCK_ARCH, Manifest
from models.inference.probe import Probe
from models.replacing import replacing

MAX_BYTES = 1 << 30
_MANIFEST = "model.json"
_FOREIGN_WEIGHTS = {STOCK_ARCH: "weights.pt", ONNX_ARCH: "weights.onnx"}
_PROBE = ("probe/image.npy", "probe/xyxy.npy", "probe/score.npy", "probe/class_id.npy")


@dataclass(frozen=True)
class ModelFile:
    manifest: Manifest
    weights: bytes
    """In float: safetensors, or the Ultralytics or ONNX file that was calibrated."""
    cpu_xml: bytes
    cpu_bin: bytes
    probe: Probe

    @staticmethod
    def is_in(archive: zipfile.ZipFile) -> bool:
        return _MANIFEST in archive.namelist()

    @staticmethod
    def read(archive: zipfile.ZipFile) -> "ModelFile":
        manifest = Manifest.from_json(archive.read(_MANIFEST))
        weights, cpu_xml, cpu_bin = map(archive.read, _blob_names(manifest))
        image, *columns = (np.load(io.BytesIO(archive.read(name))) for name in _PROBE)
        if image.shape != (manifest.tile_px, manifest.tile_px, 3):
            raise ValueError("its probe frame does not match its input size")
        if not all(np.isfinite(column).all() for column in columns):
            raise ValueError("its probe output is not finite")
        return ModelFile(manifest, weights, cpu_xml, cpu_bin, Probe(image, Detections.of(*columns)))

    def write(self, path: Path) -> None:
        """Replaces `path` in one step, so a station never reads half a file."""
        expected = self.probe.expected
        arrays = (self.probe.image, expected.xyxy, expected.score, expected.class_id)
        with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(_MANIFEST, self.manifest.to_json())
            blobs = (self.weights, self.cpu_xml, self.cpu_bin)
            for name, blob in zip(_blob_names(self.manifest), blobs, strict=True):
                archive.writestr(name, blob, zipfile.ZIP_STORED)  # weights hardly compress
            for name, array in zip(_PROBE, arrays, strict=True):
                with archive.open(name, "w") as member:
                    np.save(member, np.asarray(array))


def _blob_names(manifest: Manifest) -> tuple[str, str, str]:
    return _FOREIGN_WEIGHTS.get(manifest.arch, "weights.safetensors"), "cpu.xml", "cpu.bin"
