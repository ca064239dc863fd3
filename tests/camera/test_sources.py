import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camera.defects import FAINTEST, KINDS, render_mark
from camera.faults import Reason
from camera.images import ImageError
from camera.replay import Replay
from camera.simulation.line import SimulatedLine
from camera.simulation.profile import SimulatedProfile
from camera.simulation.scene import FINISHES
from tests.pictures import metal, save

SMALL = (640, 480)


def test_the_simulated_line_repeats_itself():
    line = SimulatedLine(3, SMALL, frames_per_profile=2)
    first, again = (list(itertools.islice(line.events(), 2))[1] for _ in range(2))
    assert np.array_equal(first.image, again.image)


def test_replay_reports_a_bad_file_and_goes_on(tmp_path):
    (tmp_path / "a.jpg").touch()
    save(tmp_path / "b.png", metal())
    _, bad, _, begin, good, _ = Replay(tmp_path).events()
    assert (bad.image, bad.fault.text) == (None, "a.jpg: the file is empty")
    assert (begin.part_id, good.fault) == ("b.png", None)


def test_replay_marks_a_repeated_file_and_a_profile_that_runs_out(tmp_path):
    for name in "abc":
        save(tmp_path / f"{name}.png", metal(int(name == "c")))
    _, first, second, whole, _, _, short = Replay(tmp_path, 2).events()
    assert (first.fault, second.fault.reason, whole.faults) == (None, Reason.FROZEN, ())
    assert short.faults[0].reason is Reason.CUT_SHORT


@pytest.mark.parametrize(("name", "cause"), [("absent", "no such file"), ("", "holds no JPEG")])
def test_replay_of_nothing_is_an_error(tmp_path, name, cause):
    with pytest.raises(ImageError, match=cause):
        Replay(tmp_path / name)


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_a_profile_differs_from_its_clean_twin_exactly_at_its_known_defects(seed):
    marked, clean = (SimulatedProfile((seed,), SMALL, 2, count) for count in (3, 0))
    visible = set()
    for index, offset in enumerate(marked.offsets_px):
        changed = (marked.frame(index) != clean.frame(index)).any(axis=2)
        for number, defect in enumerate(marked.defects):
            x0, y0, x1, y1 = defect.xyxy
            inside = changed[y0:y1, max(x0 - offset, 0) : max(x1 - offset, 0)]
            visible |= {number} if inside.any() else set()
            inside[:] = False
        assert not changed.any()
    assert len(visible) == len(marked.defects) > 0


def test_frames_overlap_and_show_the_same_metal_there():
    profile = SimulatedProfile((1,), SMALL, 2, 0)
    shared_px = SMALL[0] - profile.offsets_px[1]
    first, second = (profile.frame(i)[profile.scene.rows, :, 1].astype(float) for i in range(2))
    grains = (np.diff(part).ravel() for part in (first[:, -shared_px:], second[:, :shared_px]))
    assert np.corrcoef(*grains)[0, 1] > 0.3


def test_defects_run_from_6_px_to_full_width_and_from_faint_to_obvious():
    rng = np.random.default_rng(0)
    kinds = KINDS * 10 + ("dirt_spot",) * 300
    marks = [render_mark(kind, rng, (2560, 500), 1.0) for kind in kinds]
    lengths, contrasts = [max(m.shade.shape) for m in marks], [m.contrast for m in marks]
    assert (min(lengths), max(lengths)) == (6, 2560)
    assert min(contrasts) == pytest.approx(FAINTEST)
    assert max(contrasts) > 90


def test_the_line_shows_every_finish_and_the_asked_share_of_defective_profiles():
    profiles = [SimulatedLine(0, (320, 240), 1, 0.5).profile(number) for number in range(60)]
    assert {profile.scene.finish for profile in profiles} == set(FINISHES)
    assert 20 <= sum(bool(profile.defects) for profile in profiles) <= 40
