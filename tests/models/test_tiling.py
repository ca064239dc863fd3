import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.inference.peaks import keep_faint_peaks
from models.inference.tiling import CELL_PX, PAD_GREY, plan_tiles
from models.inference.views import draw_pass

sides = st.integers(1, 9000)


@pytest.mark.parametrize(
    ("frame_wh", "count"), [((1, 1), 1), ((640, 640), 1), ((641, 640), 2), ((2560, 1920), 20)]
)
def test_tile_count(frame_wh, count):
    assert len(plan_tiles(frame_wh, 640).tiles) == count


@given(sides, sides, st.sampled_from([224, 640]))
def test_tiles_cover_every_pixel_and_overlap_by_a_tenth(width, height, tile_px):
    tiles = plan_tiles((width, height), tile_px).tiles
    columns, rows = np.unique(tiles[:, [0, 2]], axis=0), np.unique(tiles[:, [1, 3]], axis=0)
    assert len(np.unique(tiles, axis=0)) == len(tiles) == len(columns) * len(rows)
    for spans, length in ((columns, width), (rows, height)):
        assert (spans[0, 0], spans[-1, 1]) == (0, length)
        assert (spans[:, 1] - spans[:, 0] == min(tile_px, length)).all()
        assert (spans[:-1, 1] - spans[1:, 0] >= tile_px / 10).all()


def test_views_hold_native_pixels_then_the_shrunk_frame_and_are_padded():
    image = np.random.default_rng(0).integers(0, 256, (300, 1280, 3), np.uint8)
    plan = plan_tiles((1280, 300), 640)
    tile, whole = (draw_pass(image, plan, one) for one in plan.passes[2:])
    assert np.array_equal(tile[:300], image[:, 640:])
    assert np.abs(whole[:150] - image.reshape(150, 2, 640, 2, 3).mean((1, 3))).max() <= 0.5
    assert (tile[300:] == PAD_GREY).all()
    assert (whole[150:] == PAD_GREY).all()


@given(sides, sides, st.sampled_from([224, 640]))
def test_each_tile_gets_just_the_cells_that_show_it_from_one_bounded_block(width, height, tile_px):
    plan, answered = plan_tiles((width, height), tile_px, shared=True), []
    assert np.array_equal(plan.tiles, plan_tiles((width, height), tile_px).tiles)
    for block in plan.passes[:-1]:
        assert all(side <= 3200 and side % 32 == 0 for side in block.input_wh)
        y, x = np.mgrid[: block.input_wh[1] : CELL_PX, : block.input_wh[0] : CELL_PX]
        corners = np.stack([x, y, x + CELL_PX, y + CELL_PX, np.ones_like(x)]).reshape(5, -1)
        for share, cells in block.split(corners):
            tile = plan.tiles[share.view]
            assert (np.add(tile[:2], share.shift_xy) == block.xyxy[:2]).all()
            low, high = np.add((cells[:2].min(axis=1), cells[2:4].max(axis=1)), share.shift_xy)
            beyond = np.hstack([-low, high - (tile[2:] - tile[:2])])
            assert ((beyond >= 0) & (beyond < CELL_PX)).all()
            answered.append(share.view)
    assert sorted(answered) == list(range(len(plan.tiles)))


@pytest.mark.parametrize("library", [np, torch])
def test_thinning_keeps_every_peak_and_every_strong_cell_and_hides_no_nan(library):
    scores = np.random.default_rng(0).uniform(0.01, 0.4, (2, 30, 40))
    around = np.lib.stride_tricks.sliding_window_view(np.pad(scores, 1)[1:-1], (3, 3), (1, 2))
    stays = (scores >= 0.3) | (scores == around.max(axis=(3, 4)))
    thinned = library.asarray(scores.copy())
    keep_faint_peaks(thinned)
    assert np.array_equal(thinned, scores * stays)
    thinned[1, 5, 5] = np.nan
    keep_faint_peaks(thinned)
    assert np.isnan(float(thinned[1, 5, 5]))
