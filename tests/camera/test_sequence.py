import numpy as np
import pytest

from camera.gentl.sequence import CameraClock, FrameIds
from camera.repeats import FROZEN, Repeats
from tests.pictures import metal


@pytest.mark.parametrize(
    ("ids", "lost"),
    [
        ([7, 8, 9], [0, 0, 0]),
        ([7, 10], [0, 2]),
        ([65534, 65535, 1, 2], [0, 0, 0, 0]),
        ([65534, 2], [0, 2]),
        ([65535, 65536, 65538], [0, 0, 1]),
        ([0, 0, 0], [0, 0, 0]),
        ([None, None], [0, 0]),
        ([900, 1, 2], [0, 1, 0]),
        ([5, 5], [0, 1]),
    ],
)
def test_lost_frames_are_counted_from_their_ids(ids, lost):
    assert list(map(FrameIds().lost_before, ids)) == lost


def test_an_incomplete_frame_is_not_also_lost():
    ids = FrameIds()
    ids.lost_before(1)
    ids.discard()
    assert ids.lost_before(4) == 1


def test_frames_that_are_fetched_late_keep_their_time():
    clock = CameraClock()
    clock.taken_at(5.0, 99.99, 100.0)
    times = [clock.taken_at(5 + n / 10, 100.05, 101.0) for n in range(1, 4)]
    assert times == pytest.approx([100.1, 100.2, 100.3], abs=1e-3)


@pytest.mark.parametrize("stamps", [(0, 0), (0.9, 0.1), (0.1, 0.3), (1, 5000)], ids=str)
def test_timestamps_that_are_absent_wrap_or_jump_give_way_to_the_hosts_clock(stamps):
    clock = CameraClock()
    clock.taken_at(stamps[0], 99.99, 100.0)
    assert clock.taken_at(stamps[1], 101.19, 101.2) == 101.2


def test_a_repeat_is_noticed_even_from_a_ring_of_buffers():
    repeats, frames = Repeats(4), [metal(seed) for seed in range(3)]
    assert [repeats.check(frame) for frame in [*frames, frames[0]]] == [None, None, None, FROZEN]
    frames[0][1, 1, 0] += 1
    assert repeats.check(frames[0]) is None
    assert repeats.check(np.roll(frames[0], 8, axis=1)) is None
