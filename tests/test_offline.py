import subprocess
import sys
from pathlib import Path

import pytest

from models.inference.loading import STARTER_MODEL
from tests.app.rings import ring_set
from tests.stations import SIMULATED


@pytest.mark.skipif(sys.platform != "linux", reason="the trap is a preloaded Linux library")
def test_nothing_reaches_for_the_network_from_a_fresh_home(alusight, tmp_path, port):
    trap, attempts = tmp_path / "offline.so", tmp_path / "attempts"
    source = Path(__file__).with_name("offline.c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", trap, source, "-ldl"], check=True)
    (tmp_path / "home").mkdir()
    alusight.environment = {
        **{
            key: alusight.environment[key]
            for key in ("PATH", "PYTHONPATH")
            if key in alusight.environment
        },
        **{"HOME": str(tmp_path / "home"), "LANG": "C.UTF-8", "QT_QPA_PLATFORM": "offscreen"},
        **{"LD_PRELOAD": str(trap), "NETWORK_ATTEMPTS": str(attempts)},
    }
    alusight("simulate-plc", "--port", port, status=2)
    assert attempts.read_text(), "the trap must catch a real attempt"
    attempts.unlink()

    (tmp_path / "line.toml").write_text(SIMULATED)
    ring_set(tmp_path / "rings", (128, 96), 4, 1)
    config, quick = ("--config", "line.toml"), ("--imgsz", 64, "--epochs", 1)
    alusight("run", *config, "--profiles", 2)
    alusight("log", *config, "--out", "log.xlsx")
    alusight("report", *config, "--source", "simulated", "--out", "shift.pdf")
    alusight("train", "rings", "--out", "tuned.alusight", "--from", STARTER_MODEL, *quick)
    alusight("train", "rings", "--out", "yolo.alusight", "--arch", "yolov8n", *quick)
    alusight("model", "export", "tuned.alusight", "--out", "tuned.onnx")
    assert not attempts.exists(), attempts.read_text()
