import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.inference.tiling import PAD_GREY, plan_tiles
from models.inference.views import draw_view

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
    tile, whole = draw_view(image, plan, 2), draw_view(image, plan, 3)
    assert np.array_equal(tile[:300], image[:, 640:])
    assert np.abs(whole[:150] - image.reshape(150, 2, 640, 2, 3).mean((1, 3))).max() <= 0.5
    assert (tile[300:] == PAD_GREY).all()
    assert (whole[150:] == PAD_GREY).all()
