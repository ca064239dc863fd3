"""Whether the detector keeps up with the line."""

import math
import statistics
import time
from collections.abc import Mapping

from app.config import CameraConfig, Config
from app.doctor.finding import Finding
from app.inspection.line.tracker import USEFUL_STEP
from app.inspection.recipes.recipe import Recipe
from camera.frame import DEFAULT_FACE, DEFAULT_MM_PER_PX
from camera.simulation.line import SimulatedLine
from models import Detector

_TRIALS = 7
_USABLE = 0.7
"""Of the detector's own rate. The rest goes to decoding, evidence and the window."""
_USUAL_OVERLAP = 0.15
_SLOWER = "Slow the line, give the recipe a band, or use an NVIDIA GPU."


def check_pace(
    config: Config,
    recipe: Recipe,
    detector: Detector,
    frames_wh: Mapping[str, tuple[int, int]],
    speed_mm_s: float | None,
) -> Finding:
    """`frames_wh` has the cameras that opened. `speed_mm_s` outranks the configured one."""
    simulation, speed_mm_s = config.simulation, speed_mm_s or config.line.speed_mm_s
    stand_in = CameraConfig(serial="none", mm_per_px=DEFAULT_MM_PER_PX, travel="left")
    load, seconds_a_mm, times_ms = 0.0, 0.0, []
    for face, camera in (config.cameras or {DEFAULT_FACE: stand_in}).items():
        given = camera.width_px or simulation.width_px, camera.height_px or simulation.height_px
        width, height = frames_wh.get(face, given)[:: -1 if camera.travel in ("up", "down") else 1]
        rows = len(range(height)[recipe.rows(face, camera.mm_per_px)])
        frame_s, view_mm = _frame_s(detector, width, rows), width * camera.mm_per_px
        step_mm = config.line.advance_mm or (1 - _USUAL_OVERLAP) * view_mm
        if speed_mm_s and camera.self_timed and camera.frame_rate:
            step_mm = speed_mm_s / camera.frame_rate
        if step_mm > (most_mm := view_mm - config.line.jitter_mm):
            text = f"{face} moves on {step_mm:.0f} mm a frame, and can cover {most_mm:.0f} mm"
            return Finding("speed", "fault", text, "Take frames more often, or slow the line.")
        if config.line.ends != "count":
            step_mm *= math.ceil(USEFUL_STEP * view_mm / step_mm)
        load += (speed_mm_s or 0) / step_mm * frame_s / _USABLE
        seconds_a_mm += frame_s / step_mm / _USABLE
        times_ms.append(f"{1000 * frame_s:.0f} ms")
    text = f"a frame takes {', '.join(times_ms)}"
    if not speed_mm_s:
        text += f", enough for about {1 / seconds_a_mm:.0f} mm/s"
        fix = "Give the line's speed with --speed-mm-s, to have it checked." * config.uses_cameras
        return Finding("speed", "warning" if fix else "ok", text, fix)
    text += f"; {speed_mm_s:g} mm/s needs {load:.0%} of what this PC can do"
    if load > 1:
        return Finding("speed", "fault", f"{text}, so it does not keep up", _SLOWER)
    return Finding("speed", "ok", f"{text}, so it keeps up")


def _frame_s(detector: Detector, width: int, rows: int) -> float:
    rendered = SimulatedLine(frame_wh=(max(width, 320), max(rows, 240))).profile(1).frame(1)
    image, times = rendered[: max(rows, 1), :width], []
    for _ in range(_TRIALS):
        started = time.perf_counter()
        detector.detect(image)
        times.append(time.perf_counter() - started)
    return statistics.median(times)
