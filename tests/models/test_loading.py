import io
import json
import os
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch

from models import load_detector
from models.errors import ModelError
from models.inference import loading
from models.inference.loading import STARTER_MODEL
from models.inference.model_file import ModelFile
from tests.pictures import metal


def altered(member, change):
    """The starter model's bytes, with one member changed."""
    result = io.BytesIO()
    with zipfile.ZipFile(STARTER_MODEL) as original, zipfile.ZipFile(result, "w") as copy:
        for name in original.namelist():
            data = original.read(name)
            copy.writestr(name, change(data) if name == member else data)
    return result.getvalue()


def with_fields(**fields):
    return altered("model.json", lambda text: json.dumps(json.loads(text) | fields))


def with_a_flipped_bit():
    data = bytearray(STARTER_MODEL.read_bytes())
    data[len(data) // 2] ^= 1
    return data


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes, "not an Alusight model"),
        (lambda: b"plain text", "not an Alusight model"),
        (lambda: STARTER_MODEL.read_bytes()[:100_000], "cut short"),
        (with_a_flipped_bit, "CRC"),
        (lambda: with_fields(format_version=4), "version 4"),
        (lambda: with_fields(views={"tile_odds": 0}), "odds must be above 0"),
        (lambda: with_fields(views={"large_odds": [0.5]}), "odds for each class"),
        (lambda: with_fields(arch="other"), "'other' is unknown"),
        (lambda: with_fields(arch="yolov8n", shared_tiles=True), "cannot share their work"),
        (lambda: with_fields(shared_tiles=True), "`shared_tiles` does not match"),
        (lambda: with_fields(thresholds=[float("nan")] * 6), "thresholds"),
        (
            lambda: with_fields(classes=list("abcdefg"), thresholds=[0.5] * 7, views={}),
            "classes do not match",
        ),
    ],
)
def test_a_wrong_file_gets_one_line_that_names_it(tmp_path, content, cause):
    file = tmp_path / "模型.alusight"
    file.write_bytes(content())
    with pytest.raises(ModelError, match=f"^[^\n]*{re.escape(str(file))}: [^\n]*{cause}[^\n]*$"):
        load_detector(file, "cpu")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"yolov8n\.pt: No such file"):
        load_detector(tmp_path / "yolov8n.pt")


def test_a_pickle_that_would_run_code_is_refused_and_runs_nothing(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": MakesAFolder()}, tmp_path / "weights.pt")
    with pytest.raises(ModelError, match="load safely"):
        load_detector(tmp_path / "weights.pt", "cpu")
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def starter_file():
    with zipfile.ZipFile(STARTER_MODEL) as archive:
        return ModelFile.read(archive)


def test_int8_that_disagrees_gives_way_to_float_and_says_so(tmp_path, starter_file, caplog):
    weights = bytearray(starter_file.cpu_bin)
    largest = re.findall(rb'"i8" shape="[^"]*" offset="(\d+)" size="(\d+)"', starter_file.cpu_xml)
    for offset, size in (map(int, match) for match in largest):
        weights[offset : offset + size // 2] = bytes(size // 2)
    replace(starter_file, cpu_bin=bytes(weights)).write(tmp_path / "model")
    detector = load_detector(tmp_path / "model", "cpu")
    assert detector.device.endswith("FP32")
    assert "INT8 graph is not used" in detector.notices[0]
    assert detector.notices[0] in caplog.text
    assert len(detector.detect(metal(spots=[(100, 100)]))) == 1


def test_a_model_that_cannot_reproduce_its_probe_is_refused(tmp_path, starter_file):
    probe = replace(starter_file.probe, image=np.flip(starter_file.probe.image, axis=0))
    replace(starter_file, probe=probe).write(tmp_path / "model")
    with pytest.raises(ModelError, match="fails its own probe"):
        load_detector(tmp_path / "model", "cpu")


def test_an_unusable_card_is_said_aloud_or_refused(monkeypatch):
    monkeypatch.setattr(loading, "_has_nvidia_card", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "NVIDIA card is not used" in load_detector().notices[0]
    with pytest.raises(ModelError, match="no CUDA device"):
        load_detector(device="cuda")


def test_a_gpu_that_fails_gives_way_to_the_cpu_unless_it_was_insisted_on(monkeypatch):
    def broken(*_, **__):
        raise RuntimeError("no kernel image")

    monkeypatch.setattr(loading, "_has_nvidia_card", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("models.inference.cuda.CudaBackend", broken)
    detector = load_detector()
    assert detector.device.startswith("CPU")
    assert ["no kernel image" in notice for notice in detector.notices] == [True, True]
    with pytest.raises(ModelError, match="no kernel image"):
        load_detector(device="cuda")


def test_a_file_of_format_1_loads_with_its_scores_as_they_were(tmp_path):
    (tmp_path / "old").write_bytes(
        with_fields(format_version=1, views={"whole_from": 0.05, "tiles_to": 1.0})
    )
    detector, image = load_detector(tmp_path / "old", "cpu"), metal(spots=[(100, 100)])
    [tile] = detector.sight(image, 0.5).tiles
    assert detector.detect(image).score.tolist() == [tile.score.max()]
