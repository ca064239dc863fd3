import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from models import load_detector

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
