"""What an operator does, through the real widgets over a real station."""

import gc
import threading

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from app.inspection.recipes.book import write_taught
from app.inspection.runner import Phase
from app.store.audit import Act
from app.ui.picture import Box, Picture
from app.ui.theme import MARK
from tests.app.scripted import cued, load_scripted
from tests.app.test_recipes import taught_from
from tests.gentl_rig import MONO
from tests.pictures import bar, metal, save
from tests.stations import SIMULATED

REAL_CAMERA = """
storage.data_dir = "data"
acquisition = {{ producers = ['{producer}'], timeout_s = 2 }}
line = {{ ends = "count", position = "advance", advance_mm = 100, frames_per_profile = 4 }}
recipe.name = "bar"

[cameras.top]
serial = "{serial}"
mm_per_px = 0.5
travel = "left"
width_px = 320
height_px = 240
trigger = "software"
frame_rate = 15
"""


def replaying(folder, *cues):
    for number, cue in enumerate(cues):
        save(folder / "frames" / f"{number:02}.png", cued(metal(number), cue))
    return "storage.data_dir = 'data'\nstation.playback_rate = 50\nreplay.path = 'frames'"


def test_watching_a_reject_and_opening_its_evidence_while_inspection_goes_on(launch):
    user = launch(overrides=["station.playback_rate=6"])
    live = user.live
    user.sees(lambda: "REJECT" in live.verdict.word.text())
    part_id, reason = live.verdict.part.text(), live.verdict.reason.text()
    [record] = user.records(part_id=part_id)
    assert reason.startswith(record["defects"][0]["class"])
    assert "not production" in user.badge.text()
    user.sees(lambda: any(" mm" in box.text for box in live.faces.pictures["top"].boxes))
    user.sees(lambda: live.map.plan.rejecting and live.rejects.rejects)

    newest = live.rejects.rejects[0][0]
    user.click(live.rejects, live.rejects.tiles()[0].center())
    view = user.evidence.view
    user.sees(lambda: view.picture.boxes)
    assert (view.case.record["id"], view.picture.image.shape) == (newest.id, (480, 640, 3))
    assert "any defect rejects" in view.reason.text()
    assert "starter.alusight" in view.facts.text()
    before = user.counted()
    user.sees(lambda: user.counted() >= before + 2)
    user.press("Esc", user.evidence)
    assert not user.evidence.isVisible()

    user.press("F6")
    user.sees(lambda: user.runner.phase is Phase.STOPPED and live.verdict.word.text() == "STOPPED")
    verdicts = [record["verdict"] for record in user.records()]
    passed = verdicts.count("pass")
    expected = [str(verdicts.count(verdict)) for verdict in ("pass", "reject", "uninspected")]
    expected.append(f"{1000 * passed // len(verdicts) / 10:g}%")
    user.sees(lambda: [figure.text() for figure in live.counts.values()] == expected)
    user.press("F5")
    user.sees(lambda: len(user.records()) > len(verdicts))
    assert [(entry.who, entry.act) for entry in user.trail()] == [(None, "start"), (None, "stop")]


def test_a_scanner_fills_lot_die_and_order_and_a_recipe_is_chosen(launch):
    user = launch(recipes={"strict": "", "broken": "number = -1"})
    user.running()
    user.press("F2 F8")
    for code in ("=1+1", "<b>D7", "../4711"):
        QTest.keyClicks(QApplication.focusWidget(), code)
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    user.pick(user.live.operating.recipe, "strict")
    user.sees(lambda: user.records(lot="=1+1", die="<b>D7", order="../4711", recipe="strict"))
    assert {label.textFormat() for label in user.live.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }

    user.pick(user.live.operating.recipe, "broken")
    user.sees(lambda: "broken cannot be used" in user.alarms.detail.text())
    after = user.records()[-1]["id"]
    user.sees(lambda: user.records()[-1]["id"] > after + 3)
    assert "pass" not in [record["verdict"] for record in user.records()[after:]]
    user.pick(user.live.operating.recipe, "strict")
    user.sees(lambda: "PASS" in user.live.verdict.word.text())


def test_losing_and_regaining_a_camera(launch, rig, tmp_path):
    rig.set("noisy")
    rig.set("frame.raw", bar()[..., 0].tobytes())
    write_taught(tmp_path / "data" / "recipes" / "bar.toml", taught_from(bar()))
    config = REAL_CAMERA.format(producer=rig.producer, serial=MONO)
    user = launch(config, recipes={"bar": ""}, load=load_scripted)
    word, picture = user.live.verdict.word, lambda: user.live.faces.pictures["top"].image
    user.sees(lambda: "PASS" in word.text())
    assert (user.badge.text(), user.alarms.isVisible()) == ("Production", False)

    rig.set("unplugged")
    user.sees(lambda: picture() is None and user.alarms.isVisible())
    assert "PASS" not in word.text()
    assert "Check its power and cable" in user.alarms.headline.text()
    assert user.foot.health["cameras"].text().endswith("top not working")

    rig.clear("unplugged")
    user.sees(lambda: "PASS" in word.text() and picture() is not None)
    assert user.alarms.isVisible()
    for _ in user.runner.controls.alarms.current:
        user.press("F4")
    assert not user.alarms.isVisible()
    user.sees(lambda: "camera" in [entry.subject for entry in user.trail(Act.ACKNOWLEDGE)])

    user.press("F6")
    assert user.runner.phase is Phase.RUNNING
    user.agree()
    user.sees(lambda: word.text() == "STOPPED")


def test_the_same_defect_in_a_row_raises_an_alarm_that_says_what_to_do(launch, tmp_path):
    user = launch(replaying(tmp_path, "defect", "defect", "defect", "clean"), load=load_scripted)
    user.sees(lambda: user.runner.ran_out and user.alarms.isVisible())
    assert "<b>dent, top" in user.alarms.headline.text()
    assert "damaged die or a blocked gun" in user.alarms.headline.text()
    user.click(user.alarms.acknowledge)
    assert not user.alarms.isVisible()


def test_a_check_bar_that_is_missed_alarms_and_stays_out_of_the_yield(launch, tmp_path):
    user = launch(replaying(tmp_path, "clean", "clean"), load=load_scripted)
    user.sees(lambda: user.runner.ran_out)
    user.press("F7")
    user.click(user.live.operating.start)
    user.sees(lambda: len(user.records(verdict="pass")) == 3 and user.alarms.isVisible())
    assert "The check bar failed" in user.alarms.headline.text()
    [check] = user.records(status="check_bar")
    assert (check["verdict"], check["code"]) == ("uninspected", 29)
    user.sees(lambda: [n.text() for n in user.live.counts.values()] == ["3", "0", "0", "100%"])
    assert not user.live.operating.check_bar.isChecked()


def test_an_old_pass_does_not_stand_while_the_station_hangs(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("app.inspection.runner.HUNG_S", 0.5)
    user = launch(
        "detector.timeout_s = 3\n" + replaying(tmp_path, "clean", "hang"), load=load_scripted
    )
    user.sees(lambda: user.counted() == 1 and user.live.verdict.word.text() == "NOT READY")
    user.sees(lambda: "UNINSPECTED" in user.live.verdict.word.text())


def test_a_station_that_cannot_start_says_why_and_review_still_opens(launch):
    user = launch(SIMULATED + "[detector]\nmodel = 'gone.alusight'")
    user.sees(lambda: "gone.alusight" in user.alarms.detail.text())
    assert user.live.verdict.word.text() == "STOPPED"
    user.press("F2")
    user.sees(user.review.isVisible)


def test_chinese_covers_verdicts_and_classes_and_full_screen_has_a_key(launch):
    user = launch(overrides=["station.playback_rate=8"])
    user.click(user.language)
    user.sees(lambda: user.live.verdict.word.text() == "✖ 不合格")
    assert user.live.verdict.reason.text()[0] in "碰凸脏涂横划"
    user.press("F11")
    assert user.window.isFullScreen()
    user.click(user.language)
    assert user.live.operating.stop.text() == "Stop  F6"


def test_zooming_and_panning_keep_a_box_on_its_defect(qtbot):
    picture = Picture()
    qtbot.addWidget(picture)
    picture.resize(600, 300)  # the 4:3 image is 400 px wide, from x = 100
    image = np.full((1920, 2560, 3), (200, 100, 0), np.uint8)
    image[900:1020, 1200:1360] = 0
    picture.show_image(image, [Box((1200, 900, 1360, 1020))])

    def sides():
        screen = picture.grab().toImage()
        line = [screen.pixelColor(x, 150).name() for x in range(600)]
        box, spot = ([x for x in range(600) if line[x] == c] for c in (MARK, "#000000"))
        assert abs(spot[0] - 6 - box[0]) <= 1
        assert abs(spot[-1] + 6 - box[-1]) <= 1
        return spot[0], spot[-1]

    assert sides() == (288, 311)
    picture.zoom(4)
    assert sides() == (250, 349)
    QTest.mousePress(picture, Qt.MouseButton.LeftButton, pos=QPoint(300, 150))
    QTest.mouseMove(picture, QPoint(200, 150))
    QTest.mouseRelease(picture, Qt.MouseButton.LeftButton, pos=QPoint(200, 150))
    assert sides() == (150, 249)


def test_garbage_is_collected_on_the_windows_thread_alone(launch):
    user, threads = launch(), []
    gc.callbacks.append(lambda *_: threads.append(threading.current_thread()))
    try:
        worker = threading.Thread(target=lambda: [[] for _ in range(50_000)])
        worker.start()
        worker.join()
        user.sees(lambda: threads and user.counted())
    finally:
        gc.callbacks.pop()
    assert set(threads) == {threading.main_thread()}
