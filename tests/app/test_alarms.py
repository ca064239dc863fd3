from datetime import UTC, datetime, time

import pytest

from app.inspection.alarms import Alarms, Trouble
from app.inspection.check_bar import missed
from app.inspection.defect import Defect, Outcome
from app.inspection.recipes.recipe import KnownDefect
from app.inspection.state import Result
from app.shifts import latest_shift, shift_at
from app.verdict import Grade, Verdict
from camera.faults import Fault, Reason
from tests.app.scripted import profile

GONE = Fault(Reason.CAMERA, "unplugged")
STARTS = {"night": time(22), "day": time(6)}


def defect(name="dent", face="top", across_mm=50, along_mm=100, outcome=Outcome.REJECT):
    return Defect(
        name, 0.9, (), face, (along_mm, along_mm + 2), (across_mm, across_mm + 2), 0, outcome
    )


def speck(across_mm):
    return defect(across_mm=across_mm, outcome=Outcome.TOLERATED)


def shown(alarms):
    return [(alarm.cause, alarm.standing, alarm.acknowledged) for alarm in alarms.current]


def test_an_alarm_stays_until_it_is_both_over_and_acknowledged():
    alarms = Alarms()
    alarms.watch([GONE], (), None, settled=True)
    alarms.watch([], (), None, settled=True)
    assert shown(alarms) == [(Reason.CAMERA, False, False)]
    alarms.watch([GONE], (), 1999, settled=True)
    alarms.acknowledge(Trouble.LOW_DISK)
    assert shown(alarms) == [(Reason.CAMERA, True, False), (Trouble.LOW_DISK, True, True)]
    alarms.acknowledge(Reason.CAMERA)
    alarms.watch([], (), 2001, settled=True)
    assert shown(alarms) == []


def test_what_a_start_brings_needs_acknowledging_only_if_it_cost_a_profile():
    for profiles, left in ((0, []), (1, [(Reason.CAMERA, False, False)])):
        alarms = Alarms()
        alarms.watch([GONE], (), None, settled=False)
        for _ in range(profiles):
            alarms.count(Result("1", Grade(Verdict.UNINSPECTED, "unplugged", Reason.CAMERA)))
        alarms.watch([], (), None, settled=True)
        assert shown(alarms) == left


@pytest.mark.parametrize(
    ("profiles", "alarming"),
    [
        ([[], [], []], False),
        ([[defect()]] * 2, False),
        ([[defect(across_mm=mm)] for mm in (10, 50, 90)], True),
        ([[defect()], [defect()], [], [defect()]], False),
        ([[defect()], None, [defect()], [defect("spot"), defect()]], True),
        ([[defect()], [defect(face="side")], [defect()]], False),
        ([[defect()], [defect("spot")], [defect()]], False),
        ([[speck(mm)] for mm in (10, 50, 90)], False),
        ([[speck(mm)] for mm in (50, 52, 51)], True),
        ([[defect(outcome=Outcome.TRIMMED)]] * 3, False),
    ],
)
def test_which_runs_of_defects_alarm(profiles, alarming):
    alarms = Alarms()
    for defects in profiles:
        verdict = Verdict.UNINSPECTED if defects is None else Verdict.REJECT
        alarms.count(Result("1", Grade(verdict, ""), defects=defects or ()))
    assert (Trouble.REPEATED_DEFECT in [alarm.cause for alarm in alarms.current]) == alarming


@pytest.mark.parametrize(
    ("known", "found", "words"),
    [
        ([], [], "no defect of the check bar rejects"),
        ([], [defect()], None),
        ([{"class": "dent"}], [speck(5)], "no defect of the check bar rejects"),
        ([{"class": "dent", "at_mm": 120}], [defect()], None),
        ([{"class": "dent", "at_mm": 130}], [defect()], "dent at 130 mm"),
        ([{"class": "dent", "face": "side"}], [defect()], "dent on side"),
        ([{"class": "dent"}, {"class": "dent"}], [defect()], "missed on the check bar: dent"),
        (
            [{"class": "dent"}, {"class": "dent", "at_mm": 99}],
            [defect(), defect(along_mm=900)],
            None,
        ),
    ],
)
def test_what_a_check_bar_must_show(known, found, words):
    fault = missed([KnownDefect(**keys) for keys in known], found)
    assert fault is None if words is None else words in fault.text


@pytest.mark.parametrize(("cues", "alarming"), [(["defect"], False), (["defect", "raise"], True)])
def test_a_check_bar_proves_the_chain_only_without_a_fault(make_station, logged, cues, alarming):
    station = make_station([*profile("check", *cues), *profile("next")])
    station.controls.check_bar = True
    station.run()
    assert [(r["check_bar"], r["verdict"]) for r in logged()] == [(True, "reject"), (False, "pass")]
    assert (Reason.CHECK_BAR in [a.cause for a in station.controls.alarms.current]) == alarming


@pytest.mark.parametrize(("day", "hours"), [((1, 10), 8), ((3, 28), 7), ((10, 31), 9)])
def test_shifts_follow_the_wall_clock_through_daylight_saving(berlin, day, hours):
    night = shift_at(STARTS, datetime(2027, *day, 1, 30, tzinfo=UTC))
    assert (night.name, (night.until - night.since).total_seconds()) == ("night", 3600 * hours)
    assert shift_at(STARTS, night.until).name == "day"
    assert latest_shift(STARTS, night.until, "night") == night
