import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from models import load_detector
from tests import gentl_rig

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("ALUSIGHT_TEST_DATA"):
        pytest.skip("ALUSIGHT_TEST_DATA does not name the folder of real images")
    return Path(os.environ["ALUSIGHT_TEST_DATA"])


@pytest.fixture(scope="session")
def starter():
    return load_detector(device="cpu")


class Command:
    """Runs `alusight` as a user would, in a folder of its own and with no display."""

    def __init__(self, folder):
        screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        self.environment = {k: v for k, v in os.environ.items() if k not in screens}
        self.folder = folder

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "app", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, *arguments, status=0):
        process = self.start(*arguments)
        try:
            stdout, stderr = process.communicate(timeout=300)
        finally:
            process.kill()
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def json(self, *arguments, status=0):
        return [json.loads(line) for line in self(*arguments, status=status).stdout.splitlines()]


@pytest.fixture
def alusight(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="session")
def producer():
    if sys.platform != "linux":
        pytest.skip("the fault layer over the GenTL producer is built for Linux only")
    return gentl_rig.build()


@pytest.fixture
def rig(producer, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("rig")
    monkeypatch.setenv("FAULTCAM_DIR", str(folder))
    return gentl_rig.Rig(producer, folder)


@pytest.fixture
def port():
    """A free one on the loopback interface."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def berlin(monkeypatch):
    """Local time with daylight saving, which in 2027 starts on 28 March and ends on 31 October."""
    if sys.platform == "win32":
        pytest.skip("a process cannot choose its own time zone here")
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()
