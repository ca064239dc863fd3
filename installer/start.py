"""Sets up ./.venv if needed, then runs `alusight ARGS`, or the tests when ARGS start with `test`.

It needs only the standard library, and reports on standard error so that JSON output stays clean.
"""

import ctypes
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
OLDEST_PYTHON = (3, 11)
WINDOWS_CUDA_INDEX = "https://download.pytorch.org/whl/cu130"

# What Qt and OpenCV load from the system, and the Debian or Ubuntu package that has it.
SYSTEM_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
# What the tests run: gcc builds the fault layer over the GenTL producer, and mbpoll is a second
# opinion on the Modbus server. pdftotext reads the reports.
TEST_PROGRAMS = {"gcc": "gcc", "mbpoll": "mbpoll", "pdftotext": "poppler-utils"}
CHINESE_FONT = "fonts-noto-cjk"


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


PYTHON = python_in(VENV)


def extra_index() -> list[str]:
    """On Windows, PyTorch's default build has no CUDA."""
    has_card = sys.platform == "win32" and shutil.which("nvidia-smi")
    return ["--extra-index-url", WINDOWS_CUDA_INDEX] if has_card else []


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0


def missing_packages(testing: bool) -> list[str]:
    missing = [
        package for name, package in TEST_PROGRAMS.items() if testing and not shutil.which(name)
    ]
    if testing and not any(Path("/usr/share/fonts").rglob("NotoSansCJK*")):
        missing.append(CHINESE_FONT)
    for library, package in SYSTEM_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def provide_system_libraries(testing: bool = False) -> None:
    """Installs them as root; anyone else is given the command."""
    missing = missing_packages(testing)
    if not missing:
        return
    install = ["apt-get", "install", "-y", *missing]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        say("Installing system packages.")
        succeeds("apt-get", "update")
        if succeeds(*install):
            return
    say("Alusight needs system packages. On Debian or Ubuntu, install them with:")
    say(f"    sudo apt-get update && sudo {' '.join(install)}")


def provide_environment() -> None:
    """Runs pip only when the pinned versions or the folder have changed since it last succeeded."""
    constraints, stamp = ROOT / "installer" / "constraints.txt", VENV / "alusight.stamp"
    inputs = (ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes() + bytes(ROOT)
    wanted = hashlib.sha256(inputs).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"Setting up {VENV}. The first time, this takes a few minutes and about 7 GB.")
    try:
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    except subprocess.CalledProcessError:
        sys.exit(
            "Python cannot make a virtual environment. On Debian or Ubuntu, install python3-venv."
        )
    pip = [
        "-m",
        "pip",
        "install",
        "-c",
        "installer/constraints.txt",
        "-e",
        ".[dev]",
        *extra_index(),
    ]
    if subprocess.run([PYTHON, *pip], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("Set-up failed; pip's message is above. Run this command again to carry on.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Alusight needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux":
        provide_system_libraries(testing)
    provide_environment()
    if testing:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:  # -P: a folder called app or models in the current one must not be imported
        command = [str(PYTHON), "-P", "-m", "app", *arguments]
    if sys.platform == "win32":  # which has no real exec
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.run(command).returncode)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
