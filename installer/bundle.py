"""Builds an offline bundle: `python installer/bundle.py [FOLDER]`.

It is for line PCs with this computer's system, processor type and minor version of Python.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from install import SCRIPTS, TARGET, digest
from start import ROOT, SYSTEM_LIBRARIES, extra_index, say

_PACKAGED = ("app", "camera", "models", "config.toml", "pyproject.toml", "README.md", "LICENSE")
_VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def build_wheel(folder: Path, *options: str | Path) -> None:
    """From a copy, since setuptools would pack whatever an earlier build left in the checkout."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in _PACKAGED:
            if (ROOT / name).is_dir():
                shutil.copytree(
                    ROOT / name, Path(scratch, name), ignore=shutil.ignore_patterns("__pycache__")
                )
            else:
                shutil.copy(ROOT / name, scratch)
        pip = [sys.executable, "-m", "pip", "wheel", "--wheel-dir", folder, *options, scratch]
        if subprocess.run(list(map(str, pip)), stdout=sys.stderr).returncode:
            sys.exit("The wheels could not be built; pip's message is above.")


def fetch_system_packages(folder: Path) -> None:
    if shutil.which("apt-get"):
        folder.mkdir()
        fetch = ["apt-get", "download", *SYSTEM_LIBRARIES.values()]
        if subprocess.run(fetch, cwd=folder, stdout=sys.stderr).returncode:
            say("The bundle has no system packages; `apt-get update` may help.")


def finish(out: Path) -> None:
    """Adds all else to a folder that has its wheels."""
    shutil.copytree(ROOT / "docs", out / "docs")
    for file in (*SCRIPTS, "alusight.svg", "alusight.service", "alusight.desktop"):
        shutil.copy(ROOT / "installer" / file, out)
    for file in ("README.md", "CHANGELOG.md", "LICENSE", "config.toml"):
        shutil.copy(ROOT / file, out)
    digests = {wheel.name: digest(wheel) for wheel in sorted((out / "wheels").iterdir())}
    contents = {"version": _VERSION, "target": TARGET, "wheels": digests}
    (out / "bundle.json").write_text(json.dumps(contents, indent=2))


def main(arguments: list[str]) -> None:
    out = Path(arguments[0] if arguments else ROOT / "dist" / f"alusight-{_VERSION}-{TARGET}")
    if out.exists() and any(out.iterdir()):
        sys.exit(f"{out} is not empty; remove it, or name another folder.")
    constraints = ROOT / "installer" / "constraints.txt"
    build_wheel(out / "wheels", "-c", constraints, *extra_index(), "pip")
    fetch_system_packages(out / "debs")
    finish(out)
    say(f"Copy {out} to the line PC, and run `python install.py` in it.")


if __name__ == "__main__":
    main(sys.argv[1:])
