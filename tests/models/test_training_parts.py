import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models import Detections
from models.errors import DatasetError
from models.inference.fusion import Sightings
from models.inference.manifest import Views
from models.inference.tiling import plan_tiles
from models.networks.alunet import AluNet
from models.training.crops import View, cut_crop, mosaic, plain_crop, whole_view
from models.training.datasets.example import Example
from models.training.equalising import equalised
from models.training.labels import LabelledFrame, Labels
from models.training.losses.dense import cell_targets, dense_loss
from models.training.quantising import agreement
from models.training.sampling import CropSampler
from models.training.trainer import divide
from models.training.tuning import alunet_views, choose_operating_point, clear_of_clean_frames
from tests.pictures import metal, save


def label(x, y, width, height, class_id=0):
    return Labels.of((x, y), np.diag([width, height]) / 2, class_id)


@given(st.integers(0, 2**32), st.booleans())
def test_a_label_stays_on_its_defect_in_any_crop(seed, whole):
    image = np.zeros((960, 1280, 3), np.uint8)
    image[380:420, 570:630] = 255
    frame = LabelledFrame(image, label(600, 400, 60, 40))
    view = whole_view(frame, 320) if whole else View(frame)
    crop = cut_crop(view, 320, np.random.default_rng(seed))
    y, x = np.nonzero(crop.image[..., 0] > 160)
    box = crop.labels.xyxy[0]
    if box.min() > 0 and box.max() < 320:
        assert [x.min(), y.min(), x.max() + 1, y.max() + 1] == pytest.approx(box, abs=1.5)
    else:
        assert ((x >= box[0] - 1) & (x <= box[2]) & (y >= box[1] - 1) & (y <= box[3])).all()


@given(st.floats(20, 300), st.floats(20, 300), st.floats(6, 200), st.floats(6, 200))
def test_a_network_that_meets_its_targets_decodes_the_label(x, y, width, height):
    labels = label(x, y, width, height)
    targets = cell_targets(labels, 320)
    logits, log_reach = torch.tensor(targets.heat).logit(1e-6), torch.tensor(targets.log_reach)
    cells = logits[None, None], log_reach.permute(2, 0, 1)[None]
    network = type("Perfect", (), {"cells": lambda self, rgb: cells})()
    output = AluNet.forward(network, torch.zeros(1))[0]
    *xywh, score = output[:, output[4].argmax()].tolist()
    assert xywh == pytest.approx([x, y, width, height], abs=0.01)
    assert score > 0.6
    batch = [torch.tensor(target)[None] for target in targets]
    assert dense_loss(*cells, batch) < 1e-4 < dense_loss(cells[0] - 2, cells[1], batch)


def test_a_slanting_scratch_heats_only_its_own_line():
    heat = cell_targets(Labels.of((160, 160), [[150, 150], [-2, 2]], 0), 320).heat
    assert (heat[20, 20], heat[5, 35]) == (1, 0)


def test_a_speck_that_shrank_out_of_sight_counts_neither_way():
    targets = cell_targets(label(100, 100, 2, 2), 320)
    assert (targets.heat.max(), targets.weight[12, 12], targets.weight[0, 0]) == (0, 0, 1)


def test_a_set_larger_than_memory_is_still_seen_whole(tmp_path):
    rows = [np.array([[class_id, 0.5, 0.5, 0.2, 0.2]]) for class_id in range(5)]
    examples = [
        Example(save(tmp_path / f"{i}.png", metal(i, (64, 64))), r) for i, r in enumerate(rows)
    ]
    batches = CropSampler(examples, 64 * 64, 64).batches(np.random.default_rng(0), memory_bytes=1)
    assert {crop.labels.class_id[0] for crop in next(batches)} == set(range(5))


def test_some_batches_hold_full_tiles(tmp_path):
    example = Example(save(tmp_path / "a.png", metal()), np.zeros((0, 5)))
    batches = CropSampler([example], 640 * 480, 640).batches(np.random.default_rng(0), 1 << 30)
    shapes = [(len(batch), len(batch[0].image)) for batch in itertools.islice(batches, 3)]
    assert shapes == [(12, 320), (12, 320), (3, 640)]


def examples(*class_ids):
    rows = (np.array([[c, 0.5, 0.5, 0.1, 0.1]]) if c >= 0 else np.zeros((0, 5)) for c in class_ids)
    return [Example(Path(str(number)), row) for number, row in enumerate(rows)]


def test_frames_set_aside_span_the_classes_and_are_never_trained_on():
    everything = examples(*[0, 1, 2, -1] * 14)
    kept, aside = ({example.path.name for example in part} for part in divide(everything))
    assert (len(kept), len(aside), kept & aside) == (48, 8, set())
    assert {int(name) % 4 for name in aside} == {0, 1, 2, 3}


def test_one_labelled_frame_is_too_few():
    with pytest.raises(DatasetError, match="two labelled frames"):
        divide(examples(0, -1, -1))


def test_the_threshold_falls_between_the_false_marks_and_the_defects():
    seen = Detections.of([[0, 0, 20, 20], [100, 0, 120, 20]], [0.7, 0.4], [0, 0])
    sightings = Sightings(plan_tiles((640, 640), 640), [seen], Detections.of())
    views, threshold = choose_operating_point([sightings] * 5, [seen[:1]] * 5, 1)
    assert views == Views()
    assert 0.5 < threshold < 0.6


def test_only_a_class_that_keeps_marking_clean_frames_is_raised():
    marks = [Detections.of([0, 0, 9, 9], [s], [c]) for s, c in ((0.9, 0), (0.55, 0), (0.9, 1))]
    assert clear_of_clean_frames([0.4, 0.4], marks) == [0.6, 0.4]


def test_equalising_quietens_a_loud_channel_and_changes_no_output():
    torch.manual_seed(0)
    network, view = AluNet(2), metal(wh=(64, 64), spots=[(30, 30)])
    rgb = torch.from_numpy(view)[None].flip(-1).permute(0, 3, 1, 2) / 255
    with torch.no_grad():
        network.backbone[0][1].weight[0] = 100
        for _ in range(60):  # batch norm learns its statistics
            network(torch.cat([rgb, 1 - rgb]))
        evened = equalised(network.eval(), [view])
        before, after = (net.backbone[0][:2](rgb).amax(dim=(0, 2, 3)) for net in (network, evened))
        assert after.max() / after.median() < 0.3 * before.max() / before.median()
        assert torch.allclose(evened(rgb), network(rgb), rtol=0.01, atol=0.01)


def test_agreement_falls_when_a_back_end_loses_defects(starter):
    class HalfBlind:
        def run(self, image, plan, floor):
            return [seen[seen.xyxy[:, 0] < 300] for seen in starter.backend.run(image, plan, floor)]

    images = [metal(spots=[(100, 100), (500, 100)])]
    assert agreement(starter, starter, images) == 1
    assert agreement(starter, replace(starter, backend=HalfBlind()), images) == pytest.approx(2 / 3)


@given(st.integers(0, 2**32))
def test_labels_stay_on_their_defects_in_a_mosaic_and_in_a_plain_crop(seed):
    rng, image = np.random.default_rng(seed), np.zeros((300, 400, 3), np.uint8)
    image[100:220, 150:250] = 255
    frame = LabelledFrame(image, label(200, 160, 100, 120))
    plain = [plain_crop(view, 320, rng) for view in (View(frame), whole_view(frame, 320))]
    for crop in (*plain, mosaic(plain * 2, rng)):
        boxed = np.zeros((320, 320), bool)
        for x0, y0, x1, y1 in np.rint(crop.labels.within((0, 0, 320, 320)).xyxy).astype(int):
            boxed[y0:y1, x0:x1] = True
        assert (boxed != (crop.image[..., 0] > 127)).mean() < 0.005


def test_a_sliver_of_a_label_is_left_out_but_a_large_part_of_a_long_one_is_not():
    assert len(label(-18, 50, 40, 40).within((0, 0, 320, 320))) == 0
    assert label(-900, 50, 2200, 20).within((0, 0, 320, 320)).xyxy.tolist() == [[0, 40, 200, 60]]


def test_only_a_class_that_the_whole_view_sees_is_discounted_in_tiles():
    band_and_hairline = Detections.of([[0, 0, 600, 90], [0, 200, 600, 203]], [0.8, 0.8], [0, 1])
    seen = Sightings(plan_tiles((640, 640), 640), [band_and_hairline], band_and_hairline[:1])
    assert alunet_views([seen], [band_and_hairline], 3).large_odds == (0.5, 1, 1)


@pytest.mark.parametrize(("length", "has_twins"), [(0.9, True), (0.3, False)])
def test_only_a_frame_labelled_along_the_bar_is_also_shown_without_labels(
    tmp_path, length, has_twins
):
    example = Example(save(tmp_path / "a.png", metal()), np.array([[0, 0.5, 0.1, length, 0.1]]))
    batches = CropSampler([example], 640 * 480, 128).batches(np.random.default_rng(0), 1 << 30)
    bare = [not len(crop.labels) for batch in itertools.islice(batches, 20) for crop in batch]
    assert 0.04 * has_twins <= np.mean(bare) <= 0.2 * has_twins
