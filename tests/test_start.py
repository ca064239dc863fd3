import subprocess
import sys

import pytest

from installer import start


@pytest.fixture
def commands(monkeypatch):
    """What set-up would run, on a machine that lacks one library."""
    ran = []
    monkeypatch.setattr(start, "SYSTEM_LIBRARIES", {"libabsent.so.1": "libabsent1"})
    monkeypatch.setattr(start, "succeeds", lambda *command: not ran.append(" ".join(command)))
    monkeypatch.setattr(start.shutil, "which", lambda name: name)
    return ran


def test_root_gets_missing_libraries_installed(commands, monkeypatch):
    monkeypatch.setattr(start.os, "geteuid", lambda: 0, raising=False)
    start.provide_system_libraries()
    assert commands == ["apt-get update", "apt-get install -y libabsent1"]


def test_anyone_else_is_given_the_command(commands, monkeypatch, capsys):
    monkeypatch.setattr(start.os, "geteuid", lambda: 1000, raising=False)
    start.provide_system_libraries()
    printed = capsys.readouterr()
    assert (commands, printed.out) == ([], "")
    assert "sudo apt-get install -y libabsent1" in printed.err


def test_arguments_reach_alusight_from_any_folder(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('the wrong app')")
    command = [sys.executable, start.__file__, "--version"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).startswith("alusight 0.")
