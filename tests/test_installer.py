"""A real wheel, and the installer around it. The tests' own libraries stand in for a bundle's."""

import importlib
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from app.config import DEFAULT_FILE

INSTALLER = DEFAULT_FILE.parent / "installer"
SMALL = ("--set", "simulation.width_px=640", "--set", "simulation.height_px=480")


def libraries_wheel(folder):
    with zipfile.ZipFile(folder / "libraries-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("libraries.pth", sysconfig.get_path("purelib"))
        wheel.writestr(
            "libraries-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: libraries\nVersion: 1"
        )
        wheel.writestr("libraries-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("libraries-1.dist-info/RECORD", "")


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(INSTALLER)
    return importlib.import_module


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for the Linux desktop's files")
def test_install_upgrade_and_uninstall_keep_the_plants_data(scripts, tmp_path):
    builder, bundle, home = scripts("bundle"), tmp_path / "bundle", tmp_path / "my home"
    builder.build_wheel(bundle / "wheels", "--no-deps", "pip")
    libraries_wheel(bundle / "wheels")
    builder.finish(bundle)
    home.mkdir()
    environment = {"HOME": str(home), "PATH": str(home), "QT_QPA_PLATFORM": "offscreen"}

    def run(*command, status=0):
        done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    alusight, prefix = home / ".local/bin/alusight", home / ".local/opt/alusight"
    unit, config = (
        home / ".config/systemd/user/alusight.service",
        home / ".config/alusight/config.toml",
    )
    run(sys.executable, bundle / "install.py", "--service", "headless")
    assert config.read_text() == DEFAULT_FILE.read_text()
    run(alusight, "run", "--profiles", "2", *SMALL, "--set", "window.language=zh")
    run(alusight, "report", "--id", "1", "--language", "zh", "--out", "r.pdf")
    assert "型材" in subprocess.check_output(["pdftotext", home / "r.pdf", "-"], encoding="utf-8")
    first = alusight.resolve()
    assert (
        f'Exec="{first}" run' in (home / ".local/share/applications/alusight.desktop").read_text()
    )

    config.write_text("plc.port = 5020")
    run(sys.executable, bundle / "install.py")
    assert (first.exists(), alusight.resolve() != first) == (True, True)
    assert f'ExecStart="{alusight.resolve()}" run --headless' in unit.read_text()
    with next(bundle.glob("wheels/alusight-*")).open("ab") as wheel:
        wheel.write(b"!")
    assert "is damaged" in run(sys.executable, bundle / "install.py", status=1).stderr
    assert len(run(alusight, "log").stdout.splitlines()) == 2

    run(sys.executable, prefix / "install.py", "--uninstall")
    assert [file for file in (prefix, unit, alusight) if os.path.lexists(file)] == []
    assert config.read_text() == "plc.port = 5020"
    assert (home / ".local/share/alusight/alusight.db").exists()


def test_windows_gets_a_command_a_menu_entry_and_an_autostart(scripts, tmp_path, monkeypatch):
    """PowerShell is stood in for, so this shows only what it would be asked."""
    integration, asked = scripts("integration"), {}
    for name in ("APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / name))

    def powershell(command, env, check):
        Path(env["LINK"]).touch()
        asked[Path(env["LINK"]).parent.name] = env["ARGUMENTS"]

    monkeypatch.setattr(integration.subprocess, "run", powershell)
    (tmp_path / "Scripts").mkdir()
    (tmp_path / "Scripts/alusight.exe").touch()
    integration.add_on_windows(tmp_path, "headless")
    assert asked == {"Programs": "run", "Startup": "run --headless"}
    integration.add_on_windows(tmp_path, "none")
    assert [file.exists() for file in integration.windows_files()] == [True, True, False]
