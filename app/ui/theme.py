"""Quiet greys, with colour kept for verdicts and alarms and always paired with a word."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from app.verdict import Verdict

BACKDROP = "#17191c"
PANEL = "#2b2f34"
MUTED = "#a4abb3"
MARK = "#e0342f"
_AMBER = "#9a5f00"
VERDICT_COLOURS = {
    Verdict.PASS: "#1e7a45",
    Verdict.REJECT: "#c0272d",
    Verdict.UNINSPECTED: _AMBER,
}
_SIGNS = {Verdict.PASS: "✔", Verdict.REJECT: "✖", Verdict.UNINSPECTED: "▲"}

STYLE_SHEET = f"""
QMainWindow {{ background: #202327; }}
QLabel {{ color: #eceef0; font-size: 15px; }}
QLabel#title {{ font-size: 22px; font-weight: 600; }}
QLabel#caption {{ color: {MUTED}; font-size: 14px; }}
QLabel#badge {{ background: #d5d9de; color: {BACKDROP}; font-weight: 700; padding: 5px 12px; }}
QLabel#alarm {{ background: {_AMBER}; font-size: 17px; padding: 10px; }}
QLabel#verdict {{ font-size: 68px; font-weight: 800; }}
QLabel#verdict[long="true"] {{ font-size: 42px; }}
QLabel#reason {{ font-size: 18px; }}
QLabel#count {{ font-size: 30px; font-weight: 600; }}
QFrame#panel {{ background: {PANEL}; border-radius: 6px; }}
QTableWidget {{ background: {PANEL}; color: #eceef0; font-size: 14px; border: none; }}
QHeaderView {{ background: {PANEL}; font-size: 14px; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: none; padding: 6px 3px; }}
QScrollBar:vertical {{ background: {PANEL}; width: 14px; }}
QScrollBar::handle:vertical {{ background: #565c64; border-radius: 5px; min-height: 48px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
"""


def verdict_text(verdict: Verdict) -> str:
    return f"{_SIGNS[verdict]} {verdict.upper()}"


def label(role: str, text: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML, since part ids and class names come from users."""
    widget = QLabel(text)
    widget.setObjectName(role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(1)  # or one long file name would widen the window
    return widget
