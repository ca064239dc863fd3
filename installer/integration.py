"""Alusight's place on a user's desktop: its command, its menu entry and its automatic start."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

from start import say

HERE = Path(__file__).resolve().parent
_UNIT = "alusight.service"
_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); "
    "$link.TargetPath = $env:PROGRAM; $link.Arguments = $env:ARGUMENTS; "
    "$link.WindowStyle = 7; $link.Save()"
)


def default_prefix() -> Path:
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "Programs", "Alusight")
    return Path.home() / ".local" / "opt" / "alusight"


def add(release: Path, icon: Path, service: str) -> None:
    """`service` is `window`, `headless` or `none`."""
    if sys.platform == "win32":
        add_on_windows(release, service)
    else:
        _add_on_linux(release, icon, service)


def remove() -> None:
    if sys.platform != "win32" and _linux_files()[2].exists():
        _systemctl("disable", "--now", _UNIT)
    for file in windows_files() if sys.platform == "win32" else _linux_files():
        file.unlink(missing_ok=True)


def windows_files() -> tuple[Path, Path, Path]:
    """The command, in a folder that is on every user's path; the menu entry; the autostart."""
    menu = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
    command = Path(os.environ["LOCALAPPDATA"], "Microsoft", "WindowsApps", "alusight.exe")
    return command, menu / "Alusight.lnk", menu / "Startup" / "Alusight.lnk"


def add_on_windows(release: Path, service: str) -> None:
    """The console opens minimised. Without one, Python would have nowhere to report to."""
    (command, entry, autostart), program = windows_files(), release / "Scripts" / "alusight.exe"
    links = {entry: "run"} | ({} if service == "none" else {autostart: _arguments(service)})
    autostart.unlink(missing_ok=True)
    for link, arguments in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        values = {"LINK": str(link), "PROGRAM": str(program), "ARGUMENTS": arguments}
        shell = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _SHORTCUT]
        subprocess.run(shell, env=os.environ | values, check=True)
    command.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, command)  # pip's launcher holds the full path of its Python


def _arguments(service: str) -> str:
    return "run" + " --headless" * (service == "headless")


def _linux_files() -> tuple[Path, Path, Path]:
    home = Path.home()
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local" / "share")
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    entry, unit = data / "applications" / "alusight.desktop", config / "systemd" / "user" / _UNIT
    return home / ".local" / "bin" / "alusight", entry, unit


def _add_on_linux(release: Path, icon: Path, service: str) -> None:
    (command, entry, unit), program = _linux_files(), release / "bin" / "alusight"
    command.parent.mkdir(parents=True, exist_ok=True)
    command.unlink(missing_ok=True)
    command.symlink_to(program)
    quoted = f'"{program}"'.replace("%", "%%")
    _fill(entry, program=quoted, icon=str(icon))
    if unit.exists():
        _systemctl("disable", _UNIT)
        unit.unlink()
    if service == "none":
        return
    target = "graphical-session.target" if service == "window" else "default.target"
    after = f"After={target}\nPartOf={target}" * (service == "window")
    _fill(unit, program=quoted, arguments=_arguments(service), target=target, after=after)
    if _systemctl("daemon-reload") and _systemctl("enable", _UNIT):
        say(
            f"The station starts at the next login, or now with `systemctl --user restart {_UNIT}`."
        )
    else:
        say(f"systemd does not answer. From a login, run `systemctl --user enable --now {_UNIT}`.")


def _fill(file: Path, **values: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(Template((HERE / file.name).read_text("utf-8")).substitute(values), "utf-8")


def _systemctl(*arguments: str) -> bool:
    command = ["systemctl", "--user", *arguments]
    found = shutil.which("systemctl") is not None
    return found and subprocess.run(command, capture_output=True).returncode == 0
