"""Writes log records as JSON lines, CSV or a workbook. Text stays text in each."""

import codecs
import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

from app.errors import StoreError
from app.store.database import Database
from app.store.filter import Filter, count_rows
from app.store.log import Record, read_log
from models.replacing import replacing

_PROFILE_COLUMNS = (
    *("id", "part_id", "verdict", "reason", "defects", "classes"),
    *("started_at", "ended_at", "source", "frames", "model", "device", "overview"),
    *("length_mm", "coverage", "recipe", "recipe_version", "signalled"),
    *("shift", "lot", "die", "order", "check_bar"),
    *("final_verdict", "overridden_by", "override_reason"),
)
_DEFECT_COLUMNS = (
    *("id", "part_id", "class", "score", "x0_px", "y0_px", "x1_px", "y1_px", "crop"),
    *("face", "along_from_mm", "along_to_mm", "across_from_mm", "across_to_mm", "outcome", "rule"),
    *("review", "reviewed_class", "reviewed_by"),
)
_SHEET_ROWS = 1 << 20
_TOO_LONG = "the log does not fit a worksheet; narrow the filters or use CSV"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def export_log(
    data_dir: Path,
    wanted: Filter,
    out: Path | None,
    file_format: str | None,
    on_progress: Callable[[float], None],
) -> None:
    """To standard output, or to a file. If that fails, an earlier file of that name is kept."""
    file_format = file_format or (out.suffix[1:].lower() if out else "json")
    if file_format == "xlsx":
        with closing(Database.existing(data_dir)) as database:
            if max(count_rows(database, wanted)) >= _SHEET_ROWS:
                raise StoreError(_TOO_LONG)
    with ExitStack() as stack:
        records = stack.enter_context(read_log(data_dir, wanted, on_progress))
        draft = stack.enter_context(replacing(out)) if out else None
        stream = stack.enter_context(draft.open("wb")) if draft else sys.stdout.buffer
        if file_format == "csv":
            write_csv(records, stream, for_excel=out is not None)
        elif file_format == "xlsx":
            write_xlsx(records, stream)
        else:
            write_json(records, stream)


def write_json(records: Iterable[Record], out: BinaryIO) -> None:
    for record in records:
        out.write(json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")


def write_csv(records: Iterable[Record], out: BinaryIO, for_excel: bool) -> None:
    """Excel needs a byte order mark to read UTF-8; other programs are better off without one."""
    text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(out, "backslashreplace")
    table = csv.writer(text)
    table.writerow(_PROFILE_COLUMNS)
    table.writerows(map(_inert, _profile_row(record)) for record in records)


def write_xlsx(records: Iterable[Record], out: BinaryIO) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(out, {"constant_memory": True}) as book:
        profiles, defects = book.add_worksheet("Profiles"), book.add_worksheet("Defects")
        for sheet, columns in ((profiles, _PROFILE_COLUMNS), (defects, _DEFECT_COLUMNS)):
            sheet.add_write_handler(str, type(sheet).write_string)  # never a formula or a link
            sheet.set_column(1, len(columns) - 1, 22)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
        for record in records:
            rows = [
                (profiles, _profile_row(record)),
                *((defects, row) for row in _defect_rows(record)),
            ]
            for sheet, row in rows:
                if sheet.write_row(sheet.dim_rowmax + 1, 0, row):
                    raise StoreError(_TOO_LONG)


def _profile_row(record: Record) -> list[object]:
    classes = Counter(defect["class"] for defect in record["defects"])
    summary = "; ".join(f"{name} ({count})" for name, count in classes.most_common())
    sent = [signal for signal in record["signals"] if signal["event"] != "failed"]
    signalled = sent[-1]["verdict"] if sent else None
    flat = record | {"defects": classes.total(), "classes": summary, "signalled": signalled}
    override = record["overrides"][-1] if record["overrides"] else {}
    flat |= {"overridden_by": override.get("who"), "override_reason": override.get("why")}
    return [flat[column] for column in _PROFILE_COLUMNS]


def _defect_rows(record: Record) -> list[list[object]]:
    undetected = {"score": None, "xyxy": [None] * 4, "crop": None, "outcome": None, "rule": None}
    drawn = (undetected | review | {"review": review} for review in record["drawn"])
    raised = (trace for trace in record["traces"] if trace["review"])
    return [
        [
            record["id"],
            record["part_id"],
            found["class"],
            found["score"],
            *found["xyxy"],
            found["crop"],
            found["face"],
            *(found["along_mm"] or (None, None)),
            *(found["across_mm"] or (None, None)),
            found["outcome"],
            found["rule"],
            *((found["review"] or {}).get(key) for key in ("action", "class", "who")),
        ]
        for found in (*record["defects"], *raised, *drawn)
    ]


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
