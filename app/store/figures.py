"""What the charts and the shift report show, from one pass over the digests."""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import LargeBinary, case, cast, func, select

from app.store import digest
from app.store.database import Database
from app.store.filter import Filter
from app.store.tables import DigestRow, KindRow
from app.verdict import Verdict

_POINTS, _SMALLEST_GROUP = 60, 20
_BINS = 40
_SIGMAS = 3
_VERDICTS = list(Verdict)


@dataclass(frozen=True, eq=False)
class Control:
    """A p chart: the share of rejects in consecutive groups of inspected profiles."""

    at_s: NDArray[np.int64]
    """When each group's last profile started, since the epoch."""
    sizes: NDArray[np.int64]
    rates: NDArray[np.float64]
    mean: float

    @property
    def limits(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        reach = _SIGMAS * np.sqrt(self.mean * (1 - self.mean) / self.sizes)
        return np.maximum(self.mean - reach, 0), np.minimum(self.mean + reach, 1)

    @property
    def out_of_control(self) -> NDArray[np.bool_]:
        low, high = self.limits
        return (self.rates < low) | (self.rates > high)


@dataclass(frozen=True, eq=False)
class Histogram:
    step_mm: float
    counts: dict[str, NDArray[np.int64]]
    """For each face, from 0 mm."""


@dataclass(frozen=True, eq=False)
class Figures:
    counts: Counter[Verdict]
    overridden: int
    classes: list[tuple[str, int]]
    """The most frequent first."""
    control: Control
    along: Histogram
    across: Histogram


def share_passed(counts: Counter[Verdict]) -> float | None:
    """The yield. What was not inspected is lost to the line too, so it counts against it."""
    return counts[Verdict.PASS] / counts.total() if counts.total() else None


def figures_in(data_dir: Path, wanted: Filter, on_progress: Callable[[float], None]) -> Figures:
    """As a job for another process."""
    with closing(Database.existing(data_dir)) as database:
        return read_figures(database, wanted)


def read_figures(database: Database, wanted: Filter) -> Figures:
    rank = case({verdict.value: n for n, verdict in enumerate(_VERDICTS)}, value=DigestRow.final)
    stamp = DigestRow.started_us // 1_000_000 * len(_VERDICTS) + rank
    query = select(
        func.group_concat(stamp, " "),
        cast(func.group_concat(DigestRow.spots, ""), LargeBinary),
        func.total(DigestRow.overridden),
    )
    with database.reading() as connection:
        stamps, packed, overridden = connection.execute(query.where(*wanted.for_figures())).one()
        kinds = connection.execute(select(KindRow)).all()
    at_s, ranks = np.divmod(np.fromstring(stamps or "", np.int64, sep=" "), len(_VERDICTS))
    kind, along, across = digest.unpacked(packed or b"").T
    per_kind = np.bincount(kind, minlength=max((row.id for row in kinds), default=0) + 1)
    classes: Counter[str] = Counter()
    faces: dict[str, list[int]] = {}
    for row in kinds:
        classes[row.class_name] += int(per_kind[row.id])
        if row.face and per_kind[row.id]:
            faces.setdefault(row.face, []).append(row.id)
    inspected = ranks != _VERDICTS.index(Verdict.UNINSPECTED)
    return Figures(
        +Counter(dict(zip(_VERDICTS, np.bincount(ranks).tolist(), strict=False))),
        int(overridden),
        (+classes).most_common(),
        _control(at_s[inspected], ranks[inspected] == _VERDICTS.index(Verdict.REJECT)),
        _histogram(along, digest.ALONG_STEP_MM, kind, faces),
        _histogram(across, digest.ACROSS_STEP_MM, kind, faces),
    )


def _control(at_s: NDArray[np.int64], rejected: NDArray[np.bool_]) -> Control:
    """In the order of the records, which no step of the clock disturbs."""
    if not len(at_s):
        return Control(at_s, at_s, np.zeros(0), 0)
    groups = min(max(len(at_s) // _SMALLEST_GROUP, 1), _POINTS)
    edges = np.linspace(0, len(at_s), groups + 1).astype(np.int64)
    rejects, sizes = np.add.reduceat(rejected, edges[:-1], dtype=int), np.diff(edges)
    return Control(at_s[edges[1:] - 1], sizes, rejects / sizes, float(rejected.mean()))


def _histogram(
    steps: NDArray[np.uint16], step_mm: float, kind: NDArray[np.uint16], faces: dict[str, list[int]]
) -> Histogram:
    if not faces:
        return Histogram(step_mm, {})
    width = math.ceil((int(steps.max()) + 1) / _BINS)
    cells = kind.astype(np.intp) * _BINS + steps // width
    table = np.bincount(cells, minlength=(int(kind.max()) + 1) * _BINS).reshape(-1, _BINS)
    return Histogram(width * step_mm, {face: table[ids].sum(axis=0) for face, ids in faces.items()})
