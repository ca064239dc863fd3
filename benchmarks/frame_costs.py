"""What specks, a recipe band and start-up cost. Exits with 1 if a target is missed."""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from app.config import StorageConfig
from benchmarks.timing import frames_of, times_ms
from camera.defects import render_mark
from camera.images import Image, list_images
from models import Detector, load_detector
from models.inference.tiling import plan_tiles

SPECKS, MAX_SPECK_COST, MAX_BAND_EXCESS, MAX_INSPECT_S = 2000, 1.5, 1.15, 2.0
_WH, _SPECK_PX, _SPECK_CONTRAST = (2560, 1920), 12, 40
_METAL_BGR = (160, 150, 145)
_BAND_ROWS = (1216, 640)
_ROUNDS = 5


def speckled(clean: Image) -> Image:
    """Specks of 6 to 12 px at random places, so that some touch."""
    image, rng = clean.copy(), np.random.default_rng(0)
    for x, y in rng.integers(0, np.subtract(_WH, _SPECK_PX), (SPECKS, 2)).tolist():
        render_mark("dirt_spot", rng, (_SPECK_PX,) * 2, 0, _SPECK_CONTRAST).draw(image, x, y)
    return image


def specks_cost_little(detector: Detector) -> bool:
    grain = np.random.default_rng(0).normal(0, 1.5, (*_WH[::-1], 1))
    clean, met = (grain + _METAL_BGR).astype(np.uint8), True
    dirty = speckled(clean)
    print(f"{len(detector.detect(dirty))} defects are reported for {SPECKS} drawn specks.")
    for way, floor in (("defects", None), ("with traces", StorageConfig().log_floor)):
        times = times_ms(partial(detector.detect, floor=floor), [clean, dirty] * 4 * _ROUNDS)
        clean_ms, dirty_ms = np.median(np.reshape(times, (-1, 2)), axis=0)
        print(
            f"Specks, {way}: {dirty_ms:.0f} ms against {clean_ms:.0f}, {dirty_ms / clean_ms:.2f}×"
        )
        met &= bool(dirty_ms <= MAX_SPECK_COST * clean_ms)
    return met


def bands_save_their_share(detector: Detector, frames: list[Image]) -> bool:
    def cost(rows: int) -> tuple[int, float]:
        bands = [frame[(len(frame) - rows) // 2 :][:rows] for frame in frames]
        plan = plan_tiles((frames[0].shape[1], rows), detector.manifest.tile_px)
        return plan.view_count, float(np.median(times_ms(detector.detect, bands * _ROUNDS)))

    (all_views, all_ms), met = cost(len(frames[0])), True
    for rows in _BAND_ROWS:
        views, ms = cost(rows)
        print(
            f"Band of {rows} rows: {views / all_views:.0%} of the views, "
            f"{ms / all_ms:.0%} of the time ({ms:.0f} ms against {all_ms:.0f})"
        )
        met &= ms / all_ms <= MAX_BAND_EXCESS * views / all_views
    return met


def inspect_starts_quickly(folder: Path, model: Path | None) -> bool:
    def inspect(path: Path) -> None:
        command = [sys.executable, "-m", "app", "inspect", str(path)]
        subprocess.run(
            [*command, *["--model", str(model)] * bool(model)], capture_output=True, check=True
        )

    files = list_images(folder)
    one_s, all_s = (np.median(times_ms(inspect, [path] * 2)) / 1000 for path in (files[0], folder))
    print(f"`alusight inspect`: {one_s:.1f} s for one frame, {all_s:.1f} s for {len(files)}")
    return bool(one_s <= MAX_INSPECT_S)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of 2560×1920 frames")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    detector = load_detector(options.model)
    met = [
        specks_cost_little(detector),
        bands_save_their_share(detector, frames_of(options.folder, 8)),
        inspect_starts_quickly(options.folder, options.model),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
