"""Times Review, through its widgets, on a million made-up profiles with five million defects.

    xvfb-run -s "-screen 0 1920x1080x24" python -m benchmarks.history FOLDER

The database takes a few minutes and 1.3 GB, and is kept in FOLDER for the next run. The station
inspects the simulated line meanwhile. Exits with 1 if a page takes over 200 ms, or a chart 1 s.
"""

import gc
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QApplication

from app.config_file import ConfigFile
from app.inspection.runner import Runner
from app.store.database import FILE_NAME, Database
from app.store.export import export_log
from app.store.filter import Filter
from app.ui.display import forget_opencvs_qt
from app.ui.review.filters import FilterBar
from app.ui.session import open_window
from app.ui.window import StationWindow
from benchmarks.screens import pause, wait_until

_PROFILES, _DEFECTS_EACH = 1_000_000, 5
_FILL = f"""
INSERT INTO recipe (name, version, text, taught) VALUES ('rail', 1, '', ''), ('frame', 1, '', '');
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {_PROFILES})
INSERT INTO profile (part_id, started_at, source, model, device, thresholds, recipe_id, calibration,
    coverage, shadow, shift, lot, die, "order", check_bar)
SELECT 5000000 + i, datetime('2026-01-01', '+' || (30 * i) || ' seconds') || '.000000', 'camera',
    'line.alusight (0123456789ab)', 'CPU, INT8', '{{"impact": 0.5}}', 1 + i / 3000 % 2,
    '{{"faces": {{"top": {{"mm_per_px": 0.1}}, "side": {{"mm_per_px": 0.1}}}}}}', 'measured', 0,
    char(65 + i / 960 % 3), 'L-' || (i / 400), 'D-' || (i / 1200 % 90), 70000 + i / 2000, 0 FROM n;
INSERT INTO verdict (profile_id, ended_at, verdict, reason, frames, length_px, height_px,
    length_mm, code, defect_count, worst_class)
SELECT id, started_at, iif(id % 9973 = 0, 'uninspected', iif(random() % 12 = 0, 'reject', 'pass')),
    'impact, 2.0 mm, score 0.80, on top at 1200 mm: made up', 52, 60000, 1920, 6000, 0, 5, 1
FROM profile;
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {_PROFILES * _DEFECTS_EACH}),
    d AS MATERIALIZED
    (SELECT i, abs(random() % 5990) x, abs(random() % 180) y, random() % 8 c FROM n)
INSERT INTO detection (profile_id, is_defect, class_name, score, x0_px, y0_px, x1_px, y1_px, face,
    x0_mm, y0_mm, x1_mm, y1_mm, outcome, rule)
SELECT 1 + i / {_DEFECTS_EACH}, 1, CASE WHEN i = 7 THEN 'coating_crack' WHEN c = 0 THEN 'impact'
    WHEN c > 4 THEN 'scratch' WHEN c < -4 THEN 'powder_bulge' ELSE 'dirt_spot' END, 0.8, 10 * x,
    10 * y, 10 * x + 20, 10 * y + 20, iif(i % 3, 'top', 'side'), x, y, x + 2, y + 2, 'tolerated',
    'tolerated' FROM d
"""
_FILTERS: dict[str, dict[str, str]] = {
    "everything": {},
    "one old month": {"period": "own"},
    "shift and recipe": {"shift": "B", "recipe": "rail"},
    "rejects with scratches": {"verdict": "reject", "class_name": "scratch"},
    "the commonest class": {"class_name": "dirt_spot"},
    "a class seen once": {"class_name": "coating_crack"},
    "a rare verdict": {"verdict": "uninspected"},
    "the oldest lot": {"lot": "L-0"},
    "die and rare verdict": {"die": "D-7", "verdict": "uninspected"},
    "a part id": {"part_id": "5000123"},
    "nothing": {"status": "overridden", "shift": "A"},
}


def fill(folder: Path) -> None:
    with closing(Database(folder)) as database, database.writing("make up history") as connection:
        for statement in _FILL.split(";\n"):
            connection.exec_driver_sql(statement)
    started = time.perf_counter()
    Database(folder).close()
    print(f"Digests, as after a migration: {time.perf_counter() - started:.0f} s")


def choose(bar: FilterBar, keys: dict[str, str]) -> None:
    bar.period.choose(keys.get("period", "all"))
    bar.since.setDate(QDate(2026, 2, 1))
    bar.until.setDate(QDate(2026, 3, 1))
    for key, choice in bar.choices.items():
        choice.choose(keys.get(key, "camera" if key == "source" else None))
    with QSignalBlocker(bar):
        for key, text in bar.texts.items():
            text.setText(keys.get(key, ""))


def timed_ms(window: StationWindow, busy: Callable[[], object]) -> float:
    """Until the result is painted."""
    pause(0.3)
    started = time.perf_counter()
    window.screens.review.refresh()
    wait_until(lambda: not busy())
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - started)


def export(window: StationWindow, out: Path) -> None:
    shell, steps, peak_mb = window.shell, set(), 0.0
    job = partial(export_log, shell.database.data_dir, Filter(source="camera"), out, None)
    others, started = set(psutil.Process().children()), time.perf_counter()
    shell.start_job("export", job, shell, lambda _: None)
    while shell.job_lane.busy:
        pause(0.2)
        steps.add(window.screens.foot.progress.value())
        new = set(psutil.Process().children()) - others
        peak_mb = max([peak_mb, *(child.memory_info().rss / 1e6 for child in new)])
    with out.open("rb") as lines:
        print(
            f"CSV: {sum(1 for _ in lines) - 1:,} rows in {time.perf_counter() - started:.0f} s, "
            f"in a process of {peak_mb:.0f} MB; the bar showed {len(steps)} steps"
        )
    out.unlink()


def main() -> None:
    folder, missed = Path(sys.argv[1]).absolute(), False
    if not (folder / FILE_NAME).exists():
        fill(folder)
    forget_opencvs_qt()
    with open_window(Runner(ConfigFile(None, [f"storage.data_dir={folder}"]))) as window:
        gc.freeze()
        review = window.screens.review
        window.screens.turn_to(review)
        pause(4)
        for name, keys in _FILTERS.items():
            review.tabs.setCurrentWidget(review.profiles)
            choose(review.filters, keys)
            page_ms = timed_ms(window, lambda: review.profiles.lane.busy)
            with QSignalBlocker(review.tabs):
                review.tabs.setCurrentWidget(review.statistics)
            chart_ms = timed_ms(
                window, lambda: review.statistics.lane.busy or review.statistics.charts.undrawn
            )
            rows = len(review.profiles.listed)
            print(f"{name:<24} page {page_ms:4.0f} ms, {rows:3} rows; charts {chart_ms:4.0f} ms")
            missed |= page_ms > 200 or chart_ms > 1000
        if "--no-export" not in sys.argv:
            export(window, folder / "everything.csv")
    sys.exit(missed)


if __name__ == "__main__":
    main()
