"""Writes log records as JSON lines, CSV or a workbook. Text stays text in each."""

import codecs
import csv
import json
from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO

from app.errors import StoreError
from app.store.log import Record

_PROFILE_COLUMNS = (
    *("id", "part_id", "verdict", "reason", "defects", "classes"),
    *("started_at", "ended_at", "source", "frames", "model", "device", "overview"),
    *("length_mm", "coverage", "recipe", "recipe_version", "signalled"),
)
_DEFECT_COLUMNS = (
    *("id", "part_id", "class", "score", "x0_px", "y0_px", "x1_px", "y1_px", "crop"),
    *("face", "along_from_mm", "along_to_mm", "across_from_mm", "across_to_mm", "outcome", "rule"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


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
                    raise StoreError(
                        "the log does not fit a worksheet; narrow the filters or use CSV"
                    )


def _profile_row(record: Record) -> list[object]:
    classes = Counter(defect["class"] for defect in record["defects"])
    summary = "; ".join(f"{name} ({count})" for name, count in classes.most_common())
    sent = [signal for signal in record["signals"] if signal["event"] != "failed"]
    signalled = sent[-1]["verdict"] if sent else None
    flat = record | {"defects": classes.total(), "classes": summary, "signalled": signalled}
    return [flat[column] for column in _PROFILE_COLUMNS]


def _defect_rows(record: Record) -> list[list[object]]:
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
        ]
        for found in record["defects"]
    ]


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
