"""The merge, fed the boxes that a perfect network would give for each view."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import Detections, boxes
from models.inference.fusion import Sightings
from models.inference.manifest import Views
from models.inference.neighbours import clusters, components, near_pairs
from models.inference.suppression import suppress
from models.inference.tiling import plan_tiles

PLAN = plan_tiles((2560, 1920), 640)
THRESHOLDS = np.array([0.5, 0.5])


def rectangle(x0, y0, x1, y1):
    return np.mgrid[x0:x1, y0:y1].reshape(2, -1).T


def spot(x, y, side=10):
    return rectangle(x, y, x + side, y + side)


def scratch(x0, y0, x1, y1):
    path = np.linspace((x0, y0), (x1, y1), 4000).astype(int)
    return np.concatenate([path + offset for offset in rectangle(0, 0, 3, 3)])


def box_of(pixels):
    return [*pixels.min(axis=0), *(pixels.max(axis=0) + 1)]


def seen_in(window, defects):
    parts = (d[(d >= window[:2]).all(axis=1) & (d < window[2:]).all(axis=1)] for d in defects)
    xyxy = [box_of(part) for part in parts if len(part)]
    return Detections.of(xyxy, [0.9] * len(xyxy), [0] * len(xyxy))


def ideal(defects, whole_view=False):
    whole = seen_in(np.array([0, 0, 2560, 1920]), defects if whole_view else [])
    return Sightings(PLAN, [seen_in(tile, defects) for tile in PLAN.tiles], whole)


def assert_one_box_each(defects, whole_view):
    found = ideal(defects, whole_view).defects(Views(), THRESHOLDS)
    assert sorted(found.xyxy.tolist()) == sorted(map(box_of, defects))


@pytest.mark.parametrize("whole_view", [False, True])
@pytest.mark.parametrize(
    "defects",
    [
        pytest.param([], id="nothing"),
        pytest.param([rectangle(0, 600, 2560, 680)], id="full-width band"),
        pytest.param([scratch(300, 900, 1500, 900)], id="level scratch"),
        pytest.param([scratch(700, 300, 700, 1500)], id="upright scratch"),
        pytest.param([scratch(300, 300, 1149, 1149)], id="diagonal scratch"),
        pytest.param([scratch(300, 1500, 1149, 651)], id="rising scratch"),
        pytest.param([spot(635, 635)], id="spot on a four-tile corner"),
        pytest.param([spot(550, 520)], id="spot whole in four tiles"),
        pytest.param([spot(610, 100), spot(660, 100)], id="two spots astride a seam"),
        pytest.param([scratch(0, 900, 2500, 900), scratch(0, 943, 2500, 943)], id="two scratches"),
        pytest.param([scratch(100, 90, 540, 90), scratch(583, 90, 990, 90)], id="end to end"),
        pytest.param([scratch(300, 300, 1149, 1149), spot(1000, 400)], id="spot beside a scratch"),
    ],
)
def test_each_defect_gets_one_exact_box(defects, whole_view):
    assert_one_box_each(defects, whole_view)


xs, ys = st.integers(0, 2556), st.integers(0, 1916)


@given(xs, ys, xs, ys, st.booleans())
def test_any_scratch_is_one_defect(x0, y0, x1, y1, whole_view):
    assert_one_box_each([scratch(x0, y0, x1, y1)], whole_view)


@given(xs, ys, st.integers(1, 900), st.integers(1, 300), st.booleans())
def test_any_patch_is_one_defect(x, y, width, height, whole_view):
    assert_one_box_each([rectangle(x, y, min(x + width, 2560), min(y + height, 1920))], whole_view)


@given(st.integers(0, 2300), st.integers(0, 1660), st.integers(6, 50), st.booleans())
def test_spots_40_px_apart_stay_apart_anywhere(x, y, side, whole_view):
    step = side + 40
    grid = [spot(x + i * step, y + j * step, side) for i in range(3) for j in range(3)]
    assert_one_box_each(grid, whole_view)


def test_classes_are_never_joined():
    sightings = ideal([scratch(300, 100, 900, 100)])
    sightings.tiles[1] = replace(sightings.tiles[1], class_id=np.array([1]))
    assert sorted(sightings.defects(Views(), THRESHOLDS).class_id) == [0, 1]


def test_each_view_is_trusted_for_its_sizes_only():
    small, large = spot(100, 100), rectangle(0, 600, 2000, 680)
    views = Views(0.1, 0.1)
    whole = Detections.of([[90, 90, 120, 120], [0, 610, 1900, 670]], [0.8, 0.8], [0, 0])
    found = replace(ideal([small, large]), whole=whole).defects(views, THRESHOLDS)
    assert found.xyxy.tolist() == [box_of(small), [0, 610, 1900, 670]]


@pytest.mark.parametrize("glimpse", [[], [scratch(0, 600, 400, 600)]])
def test_a_long_defect_that_only_tiles_see_whole_keeps_its_length(glimpse):
    hairline = scratch(0, 600, 2000, 600)
    sightings = replace(ideal([hairline]), whole=ideal(glimpse, whole_view=True).whole)
    found = sightings.defects(Views(0.1, 0.1), THRESHOLDS)
    assert found.xyxy.tolist() == [box_of(hairline)]


def test_views_cannot_leave_a_size_unreported():
    with pytest.raises(ValueError, match="whole_from <= tiles_to"):
        Views(0.5, 0.1)


def test_a_weak_piece_neither_stretches_a_defect_nor_counts_twice():
    sightings = ideal([scratch(300, 100, 700, 100), spot(1000, 300)])
    sightings.tiles[1] = replace(sightings.tiles[1], score=np.float32([0.2, 0.2]))
    sightings.tiles[2] = replace(sightings.tiles[2], score=np.float32([0.2]))
    found = sightings.defects_and_traces(Views(), THRESHOLDS)
    assert found.xyxy.tolist() == [[300, 100, 640, 103], box_of(spot(1000, 300))]
    assert found.score.tolist() == pytest.approx([0.9, 0.2])


def test_suppression_averages_the_voters_and_ignores_weak_cells():
    xyxy = [[0, 0, 100, 100], [10, 0, 110, 100], [30, 0, 130, 100], [500, 0, 510, 10]]
    kept = suppress(Detections.of(xyxy, [0.8, 0.8, 0.3, 0.2], [0, 0, 0, 0]), 0.25)
    assert kept.xyxy.tolist() == [pytest.approx([5, 0, 105, 100])]


def test_suppression_has_no_cap():
    corners = rectangle(0, 0, 30, 30) * 20
    cells = Detections.of(np.hstack([corners, corners + 6]), [0.9] * 900, [0] * 900)
    assert len(suppress(cells, 0.25)) == 900


def test_tiles_are_discounted_by_size_and_class_and_the_whole_view_is_not():
    tile = Detections.of(
        [[0, 0, 20, 20], [0, 99, 600, 130], [0, 300, 600, 330]], [0.8] * 3, [0, 0, 1]
    )
    whole = Detections.of([0, 900, 600, 990], [0.8], [0])
    sightings = Sightings(PLAN, [tile] + [Detections.of()] * 19, whole)
    views = Views(tile_odds=0.5, large_odds=(0.25, 1))
    found = sightings.defects_and_traces(views, THRESHOLDS, 0.1)
    by_row = found.score[np.argsort(found.xyxy[:, 1])]
    assert by_row.tolist() == pytest.approx([2 / 3, 1 / 3, 2 / 3, 0.8])
    assert len(sightings.defects(views, THRESHOLDS)) == 3
    assert len(sightings.defects_and_traces(views, THRESHOLDS, 0.4)) == 3


def test_odds_written_as_whole_numbers_are_read():
    tile = Detections.of([0, 99, 600, 130], [0.8], [0])
    sightings = Sightings(PLAN, [tile] + [Detections.of()] * 19, Detections.of())
    found = sightings.defects(Views(tile_odds=1, large_odds=(0.5, 1)), THRESHOLDS)
    assert found.score.tolist() == pytest.approx([2 / 3])


def scattered(seed):
    """Boxes of two classes, from specks to bands, some of them left of and above the origin."""
    rng = np.random.default_rng(seed)
    count = rng.integers(80)
    corner, size = rng.uniform(-50, 200, (count, 2)), np.exp(rng.uniform(1, 5, (count, 2)))
    return Detections.of(
        np.c_[corner, corner + size], rng.random(count), rng.integers(2, size=count)
    )


@given(st.integers(0, 2**32))
def test_the_sweep_misses_no_overlapping_pair(seed):
    found = scattered(seed)
    overlap = boxes.intersection(found.xyxy, found.xyxy) > 0
    overlap &= (found.class_id[:, None] == found.class_id) & ~np.eye(len(found), dtype=bool)
    listed = np.zeros(overlap.shape, int)
    np.add.at(listed, near_pairs(found), 1)
    assert (listed[overlap] == 1).all()
    assert not listed[found.class_id[:, None] != found.class_id].any()
    cluster = clusters(found)
    assert (cluster[:, None] == cluster)[overlap].all()


@given(st.integers(0, 2**32))
def test_suppressing_all_clusters_at_once_equals_taking_one_box_at_a_time(seed):
    cells = scattered(seed)
    rest, expected = cells.best_first(), []
    while len(rest) and rest.score[0] >= 0.3:
        iou = boxes.iou(rest.xyxy[:1], rest.xyxy)[0] * (rest.class_id == rest.class_id[0])
        voters = rest[(iou >= 0.4) & (rest.score >= 0.7 * rest.score[0])]
        expected.append(np.average(voters.xyxy, axis=0, weights=voters.score))
        shoulder = (boxes.Overlap(expected[-1], rest.xyxy).nesting >= 0.3) & (iou >= 0.05)
        rest = rest[(iou < 0.4) & ~shoulder]
    assert suppress(cells, 0.3).xyxy == pytest.approx(np.reshape(expected, (-1, 4)), abs=1e-3)


def test_a_shuffled_chain_is_one_component():
    chain = np.random.default_rng(0).permutation(500)
    groups = components(502, np.c_[chain[:-1], chain[1:]])
    assert groups.tolist() == [0] * 500 + [1, 2]
