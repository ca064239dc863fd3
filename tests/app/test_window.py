from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from app.inspection.defect import Defect
from app.ui.picture import Picture
from app.ui.theme import MARK
from app.ui.window import StationWindow
from camera.faults import Fault, Reason
from camera.frame import CameraHealth
from tests.app.scripted import profile


@pytest.fixture
def show(qtbot):
    def shown(newest_state):
        window = StationWindow(newest_state)
        qtbot.addWidget(window)
        window.show()
        return window

    return shown


def test_the_window_follows_the_station_by_itself(make_station, show, qtbot):
    station = make_station([*profile("a"), *profile("b", "not finite"), *profile("<i>c", "defect")])
    window = show(lambda: station.state)
    assert window.verdict.word.text() == "WAITING"
    assert "scripted device" in window.detector.text()
    assert window.badge.text().startswith("REPLAY")
    station.run()
    qtbot.waitUntil(lambda: "REJECT" in window.verdict.word.text())
    assert (window.verdict.part_id.text(), window.verdict.reason.text()[:7]) == ("<i>c", "<b>dent")
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }
    assert [figure.text() for figure in window.counters.figures] == ["3", "1", "1", "1"]
    verdicts = [window.recent.item(row, 1).text()[2:] for row in range(window.recent.rowCount())]
    assert verdicts == ["REJECT", "UNINSPECTED", "PASS"]
    assert not window.alarm.isVisible()


def test_an_old_pass_does_not_stand_on_a_dead_station(make_station, show):
    station = make_station(profile("a"))
    station.run()
    window = show(lambda: replace(station.state, crash="Inspection stopped"))
    assert (window.verdict.word.text(), window.alarm.isVisible()) == ("STOPPED", True)


def test_a_lost_camera_takes_the_last_pass_and_its_picture_off_the_screen(make_station, show):
    station = make_station(profile("a"))
    station.run()
    gone = Fault(Reason.CAMERA, "camera top: unplugged")
    states = [
        station.state,
        replace(station.state, faults=(gone,), cameras={"top": CameraHealth(9, 2, 0, gone)}),
    ]
    window = show(lambda: states[-1])
    assert (window.verdict.word.text(), window.alarm.text()) == (
        "NOT READY",
        "▲ Not ready: camera top: unplugged",
    )
    assert window.faces.captions["top"].text() == "top  ·  2 lost"
    states.pop()
    window.refresh()
    assert ("PASS" in window.verdict.word.text(), window.alarm.isVisible()) == (True, False)


def test_a_box_is_drawn_around_its_defect_whatever_the_scale(qtbot):
    picture = Picture(labelled=False)
    qtbot.addWidget(picture)
    picture.resize(600, 300)  # the 4:3 image is 400 px wide, from x = 100
    image = np.full((1920, 2560, 3), (200, 100, 0), np.uint8)
    picture.show_image(image, [Defect("dent", 0.9, (640, 640, 1280, 1280))], 2560)
    screen = picture.grab().toImage()
    marked = [x for x in range(600) if screen.pixelColor(x, 150) == QColor(MARK)]
    assert marked == [194, 195, 304, 305]
    assert screen.pixelColor(250, 150) == QColor(0, 100, 200)
