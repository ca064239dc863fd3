import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.inspection.defect import Defect
from app.inspection.grading import judge
from app.inspection.recipes.recipe import Recipe, RecipeFile
from camera.faults import Fault, Reason

THRESHOLDS = {"spot": 0.5, "crack": 0.5, "scratch": 0.5, "dent": 0.5}
RECIPE = Recipe(
    "test",
    RecipeFile(
        **tomllib.loads("""
trim_lead_mm = 50
trim_tail_mm = 100
zones = [
    { name = "visible", face = "top", across_mm = [0, 100] },
    { name = "hidden", face = "top", across_mm = [100, 150] },
    { name = "hidden", face = "side" },
]
rules = [
    { class = "crack", always_reject = true, min_score = 0.3 },
    { class="spot", zone="visible", ignore_below_mm=1, reject_above_mm=3, max_per_metre=2 },
    { class = "spot", zone = "hidden", min_score = 0.8, reject_above_mm = inf },
    { class = "scratch", ignore_below_mm = 5 },
]
""")
    ),
)


def defect(name="spot", size_mm=2.0, at_mm=1000, across_mm=50, face="top", score=0.9):
    return Defect(name, score, (), face, (at_mm, at_mm + size_mm), (across_mm, across_mm + 0.5))


def graded(defects, faults=(), length_mm=6000, recipe=RECIPE):
    return judge(defects, length_mm, recipe, THRESHOLDS).grade(faults)


@pytest.mark.parametrize(
    ("defects", "verdict", "words"),
    [
        ([], "pass", "no defect found"),
        ([defect(size_mm=0.9)], "pass", "ignored below 1 mm in zone visible"),
        ([defect(size_mm=3)], "pass", "tolerated in zone visible"),
        ([defect(size_mm=3.1)], "reject", "larger than the limit of 3 mm in zone visible"),
        ([defect(size_mm=90, across_mm=120)], "pass", "tolerated in zone hidden"),
        ([defect(size_mm=90, face="side")], "pass", "tolerated in zone hidden"),
        ([defect(face="side", score=0.7)], "pass", "under the score floor of 0.8"),
        ([defect(size_mm=9, across_mm=99.8)], "reject", "in zone visible"),
        ([defect(across_mm=149.8)], "reject", "no rule tolerates this class"),
        ([defect(face="bottom")], "reject", "no rule tolerates this class"),
        ([defect("dent", 0.5)], "reject", "no rule tolerates this class in zone visible"),
        ([defect("crack", 0.5, face="side", score=0.3)], "reject", "always rejects"),
        ([defect("scratch", 4.9)], "pass", "ignored below 5 mm"),
        ([defect("scratch", 5)], "reject", "rejects from 5 mm"),
        ([defect("crack", at_mm=48)], "pass", "50 mm trimmed off the leading end"),
        ([defect("crack", at_mm=49)], "reject", "on top at 49 mm"),
        ([defect("crack", at_mm=5900)], "pass", "100 mm trimmed off the trailing end"),
        ([defect("crack", at_mm=5899)], "reject", "crack, 2.0 mm, score 0.90"),
        ([defect(at_mm=mm) for mm in (600, 1100, 1603)], "pass", "and 2 more defects"),
        ([defect(at_mm=mm) for mm in (600, 1100, 1601)], "reject", "one of 3 within a metre"),
        ([defect(at_mm=600), defect(at_mm=700), defect(size_mm=0.6)], "pass", "tolerated"),
        ([defect(at_mm=600), defect(at_mm=700), defect(face="side")], "pass", "tolerated"),
    ],
)
def test_each_rule_decides_and_says_so(defects, verdict, words):
    grade = graded(defects)
    assert (grade.verdict, words in grade.reason) == (verdict, True), grade.reason


def test_the_deciding_defect_is_named_and_coded_for_the_plc():
    grade = graded([defect(score=0.99), defect("crack", score=0.4), defect(size_mm=0.6)])
    assert grade.reason.startswith("crack")
    assert (grade.code, grade.defect_count, grade.worst_class) == (Reason.DEFECT, 2, 2)


def test_a_fault_undoes_a_pass_but_not_a_reject():
    dark = [Fault(Reason.DARK, "dark")]
    assert (graded([defect()], dark).verdict, graded([], dark).code) == ("uninspected", Reason.DARK)
    earned = graded([defect("crack")], dark)
    assert (earned.verdict, earned.reason[-11:]) == ("reject", "; also dark")


def test_a_profile_that_is_all_trim_does_not_pass():
    assert graded([defect("crack", at_mm=60)], length_mm=149).code is Reason.LENGTH


def test_without_a_recipe_any_defect_rejects():
    assert graded([defect(size_mm=0.6)], recipe=Recipe()).verdict == "reject"


def test_the_detector_is_asked_for_the_lowest_floor_of_a_face():
    assert RECIPE.floors("top", THRESHOLDS) == THRESHOLDS | {"crack": 0.3}
    assert RECIPE.floors("side", THRESHOLDS)["spot"] == 0.8


@given(st.lists(st.integers(100, 4000), max_size=8))
def test_the_metre_slides(places_mm):
    crowded = any(
        sum(start - 2 <= mm <= start + 1000 for mm in places_mm) > 2 for start in range(4003)
    )
    assert (graded([defect(at_mm=mm) for mm in places_mm]).verdict == "reject") == crowded


@pytest.mark.parametrize(
    ("at_mm", "verdict"), [(38, "pass"), (39, "reject"), (5909, "reject"), (5910, "pass")]
)
def test_a_defect_is_trimmed_only_if_it_would_be_wherever_the_ends_really_are(at_mm, verdict):
    judgement = judge([defect("crack", at_mm=at_mm)], 6000, RECIPE, THRESHOLDS, margin_mm=10)
    assert judgement.grade([]).verdict == verdict
