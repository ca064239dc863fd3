"""Prints a profile, or a shift or any other selection, to PDF. It needs no display."""

import os
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMarginsF, QUrl, qInstallMessageHandler
from PySide6.QtGui import QFont, QImage, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

from app.errors import StoreError
from app.store.browsing import read_page
from app.store.case import read_case
from app.store.database import Database
from app.store.filter import Filter
from app.ui.display import forget_opencvs_qt
from app.ui.language import tr, use_language
from app.ui.reports.contents import Contents, of_profile, of_selection
from app.ui.theme import palette
from app.ui.words import time_text
from models.replacing import replacing

_TEMPLATE = Path(__file__).with_name("report.html")


def print_report(
    data_dir: Path,
    wanted: Filter,
    out: Path,
    language: str,
    on_progress: Callable[[float], None] = lambda done: None,
) -> None:
    """Call it in a process that has no window, since it gives Qt the colours of paper."""
    _start_qt(language)
    with closing(Database.existing(data_dir)) as database:
        if wanted.profile_id is None and wanted.part_id is None:
            contents = of_selection(database, wanted)
        elif listed := read_page(database, wanted):
            contents = of_profile(read_case(database, listed[0].id), len(listed) - 1)
        else:
            raise StoreError("no record matches")
    on_progress(0.7)
    with replacing(out) as draft:
        draft.touch()  # Qt would fail without a word
        _print(contents, draft)


def _start_qt(language: str) -> None:
    forget_opencvs_qt()
    if sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        qInstallMessageHandler(lambda *_: None)  # it warns of all that it lacks for real windows
    if QApplication.instance() is None:
        QApplication(["alusight"])
    QApplication.setPalette(palette("white", "white", "#f1f2f4", "black", "#555b62"))
    use_language(language)


def _print(contents: Contents, file: Path) -> None:
    from jinja2 import Template

    document, font = QTextDocument(), QApplication.font()
    font.setFeature(QFont.Tag("liga"), 0)  # a part id with a ligature could not be searched for
    document.setDefaultFont(font)

    def link(image: QImage) -> str:
        name = f"image{image.cacheKey()}"
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        return name

    made = tr("Printed by Alusight, {time}").format(time=time_text(datetime.now(UTC)))
    values: dict[str, Any] = {**vars(contents), "link": link, "made": made}
    document.setHtml(Template(_TEMPLATE.read_text("utf-8"), autoescape=True).render(values))
    writer = QPdfWriter(str(file))
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(contents.title)
    document.print_(writer)
