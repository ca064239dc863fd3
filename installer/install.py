"""Installs, upgrades or removes Alusight for this user, from the bundle around this file.

It needs no network and no administrator, and never touches the plant's data or configuration.
"""

import argparse
import contextlib
import hashlib
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import integration
from start import missing_packages, python_in, say

HERE = Path(__file__).resolve().parent
TARGET = f"{sysconfig.get_platform()}-py{sysconfig.get_python_version()}"
SCRIPTS = ("install.py", "integration.py", "start.py")
_OWN_FILES = (*SCRIPTS, "alusight.svg")
_SET_UP = "from app.config_file import provide_default; print(provide_default())"
_TRIAL = "from models import load_detector; load_detector(device='cpu'); import app.cli.main"


def digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def checked_wheels() -> tuple[str, list[Path]]:
    if not (HERE / "bundle.json").exists():
        sys.exit("This is no bundle. Build one with `python installer/bundle.py`.")
    contents = json.loads((HERE / "bundle.json").read_text())
    if contents["target"] != TARGET:
        sys.exit(f"This bundle is for {contents['target']}, and this Python is {TARGET}.")
    wheels = [HERE / "wheels" / name for name in contents["wheels"]]
    for wheel in wheels:
        if digest(wheel) != contents["wheels"][wheel.name]:
            sys.exit(f"{wheel.name} is damaged; copy the bundle again.")
    return contents["version"], wheels


def build_release(folder: Path, wheels: list[Path]) -> None:
    """pip runs from its own wheel, since Debian's Python comes without it."""
    venv.create(folder, symlinks=sys.platform != "win32")
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-")) / "pip"
    python: list[str | Path] = [python_in(folder), "-I"]
    install: list[str | Path] = [
        *python,
        pip,
        "--isolated",
        "install",
        "--no-index",
        "--no-deps",
        "--quiet",
    ]
    subprocess.run([*install, "--disable-pip-version-check", *wheels], check=True)
    subprocess.run([*python, "-c", _TRIAL], check=True)


def install(prefix: Path, service: str | None) -> None:
    """The release in use stays until the new one works, and on until the next upgrade."""
    version, wheels = checked_wheels()
    if sys.platform == "linux" and (missing := missing_packages(testing=False)):
        debs = " ".join(f"./debs/{name}_*.deb" for name in missing)
        say(f"These system packages are missing: {', '.join(missing)}. In {HERE}, run:")
        say(f"    sudo apt-get install {debs}")
    record = prefix / "installed.json"
    before = json.loads(record.read_text()) if record.exists() else {}
    (prefix / "releases").mkdir(parents=True, exist_ok=True)
    release = Path(tempfile.mkdtemp(prefix=f"{version}-", dir=prefix / "releases"))
    say(f"Installing Alusight {version} in {release}. This takes a few minutes.")
    try:
        build_release(release, wheels)
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        raise
    for name in _OWN_FILES:
        shutil.copy(HERE / name, prefix)
    shutil.copytree(HERE / "docs", prefix / "docs", dirs_exist_ok=True)
    service = service or before.get("service", "none")
    integration.add(release, prefix / "alusight.svg", service)
    record.write_text(json.dumps({"release": release.name, "service": service}))
    for old in release.parent.iterdir():
        if old.name not in (release.name, before.get("release")):
            shutil.rmtree(old, ignore_errors=True)
    config = subprocess.check_output(
        [python_in(release), "-I", "-Xutf8", "-c", _SET_UP], encoding="utf-8"
    )
    say(
        f"Installed. The configuration is {config.strip()}, and the manual is in {prefix / 'docs'}."
    )
    say(
        "A station that is running keeps the old release until it is started again." * bool(before)
        or "Next, run `alusight doctor`."
    )


def uninstall(prefix: Path) -> None:
    if not (prefix / "installed.json").exists():
        sys.exit(f"Alusight is not installed in {prefix}.")
    integration.remove()
    for folder in ("releases", "docs", "__pycache__"):
        shutil.rmtree(prefix / folder, ignore_errors=True)
    for name in (*_OWN_FILES, "installed.json"):
        (prefix / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # whatever else lies there is somebody's own
        prefix.rmdir()
    say("Alusight is removed. Its data folder and configuration are kept.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    installed_here = (HERE / "installed.json").exists()
    parser.add_argument(
        "--prefix", type=Path, default=HERE if installed_here else integration.default_prefix()
    )
    parser.add_argument(
        "--service",
        choices=("window", "headless", "none"),
        help="Start the station by itself. Default: as before, or none.",
    )
    parser.add_argument("--uninstall", action="store_true")
    wanted = parser.parse_args()
    try:
        if wanted.uninstall:
            uninstall(wanted.prefix.absolute())
        else:
            install(wanted.prefix.absolute(), wanted.service)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error if isinstance(error, OSError) else "a step failed, as shown above"
        sys.exit(f"It did not succeed: {cause}. An earlier installation still works.")


if __name__ == "__main__":
    main()
