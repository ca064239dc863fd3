"""Quiet greys, with colour kept for verdicts and alarms and always paired with a word."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from app.verdict import Verdict

WINDOW, PANEL, FIELD, BACKDROP = "#202327", "#2b2f34", "#191b1f", "#141619"
BUTTON, LINE, SELECTED = "#3b4148", "#565c64", "#55606d"
TEXT, MUTED, DISABLED = "#eceef0", "#aab1b9", "#767d85"
MARK, AMBER, BRIGHT_AMBER = "#e0342f", "#9a5f00", "#f0b24a"
VERDICT_COLOURS = {Verdict.PASS: "#1e7a45", Verdict.REJECT: "#c0272d", Verdict.UNINSPECTED: AMBER}

_STYLE_SHEET = f"""
QLabel#title {{ font-size: 22px; font-weight: 600; }}
QLabel#heading {{ font-size: 16px; font-weight: 600; }}
QLabel#caption {{ color: {MUTED}; font-size: 13px; }}
QLabel#warning {{ color: {BRIGHT_AMBER}; }}
QLabel#badge {{ background: #d5d9de; color: {BACKDROP}; font-weight: 700; padding: 0 10px; }}
QLabel#reason {{ font-size: 19px; font-weight: 600; }}
QLabel#count {{ font-size: 26px; font-weight: 600; }}
QFrame#panel {{ background: {PANEL}; border-radius: 6px; }}
QPushButton {{
    background: {BUTTON}; border: 1px solid {LINE}; border-radius: 5px;
    padding: 0 12px; min-height: 30px;
}}
QPushButton#large {{ min-height: 46px; font-size: 15px; font-weight: 600; }}
QPushButton#zoom {{ min-width: 40px; min-height: 40px; padding: 0; font-size: 18px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {MUTED}; }}
QPushButton:pressed {{ background: {SELECTED}; }}
QPushButton:checked {{ background: #d5d9de; color: {BACKDROP}; }}
QPushButton:disabled {{ background: {PANEL}; color: {DISABLED}; border-color: {BUTTON}; }}
QLineEdit {{
    background: {FIELD}; border: 1px solid {LINE}; border-radius: 4px;
    padding: 0 6px; min-height: 30px; placeholder-text-color: #8b929a;
}}
QLineEdit:focus {{ border-color: {TEXT}; }}
QLineEdit#large, QComboBox#large {{ min-height: 38px; font-size: 16px; }}
QComboBox {{
    background: {BUTTON}; border: 1px solid {LINE}; border-radius: 4px;
    padding: 0 2px 0 8px; min-height: 30px; combobox-popup: 0;
}}
QComboBox:focus {{ border-color: {TEXT}; }}
QComboBox:disabled {{ background: {PANEL}; color: {MUTED}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox QAbstractItemView::item {{ min-height: 38px; padding-left: 4px; }}
QDateTimeEdit {{ min-height: 30px; }}
QAbstractItemView QLineEdit, QAbstractSpinBox QLineEdit {{ min-height: 0; }}
QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {{
    border: 1px solid {MUTED}; background: {FIELD}; width: 12px; height: 12px;
}}
QTableView, QListWidget {{ background: {PANEL}; border: none; outline: none; }}
QListWidget::item {{ padding-left: 8px; }}
QListWidget::item:selected {{ background: {SELECTED}; }}
QHeaderView {{ background: {PANEL}; }}
QHeaderView::section {{
    background: {PANEL}; color: {MUTED}; border: none; border-bottom: 1px solid {LINE};
    padding: 5px 4px;
}}
QTabWidget::pane {{ border: none; border-top: 1px solid {LINE}; }}
QTabBar::tab {{ color: {MUTED}; padding: 10px 16px; border-bottom: 3px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {TEXT}; }}
QProgressBar {{ background: {FIELD}; border: 1px solid {LINE}; text-align: center; }}
QProgressBar::chunk {{ background: {SELECTED}; }}
QScrollBar:vertical {{ background: {PANEL}; width: 16px; }}
QScrollBar:horizontal {{ background: {PANEL}; height: 16px; }}
QScrollBar::handle {{ background: {LINE}; border-radius: 5px; min-height: 40px; margin: 2px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; width: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
"""


def dress(application: QApplication) -> None:
    application.setStyle("Fusion")
    font = application.font()
    font.setPixelSize(14)
    application.setFont(font)
    application.setPalette(palette(WINDOW, FIELD, PANEL, TEXT, MUTED))
    application.setStyleSheet(_STYLE_SHEET)


def palette(window: str, base: str, panel: str, text: str, muted: str) -> QPalette:
    """Maps and charts paint in these, so that they suit paper too."""
    colours, role = QPalette(QColor(BUTTON), QColor(window)), QPalette.ColorRole
    for roles, colour in (
        ([role.Base], base),
        ([role.AlternateBase, role.ToolTipBase], panel),
        ([role.WindowText, role.Text, role.ButtonText, role.ToolTipText], text),
        ([role.HighlightedText], text),
        ([role.PlaceholderText], muted),
        ([role.Highlight], SELECTED),
    ):
        for each in roles:
            colours.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, each, QColor(DISABLED))
    return colours
