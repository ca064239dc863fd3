"""EMVA's simulated GenTL producer, under a layer that misbehaves on cue (see faultcam.c)."""

import hashlib
import subprocess
import sys
from pathlib import Path

MONO, COLOUR, OTHER_MONO = "SN_InterfaceA_0", "SN_InterfaceA_1", "SN_InterfaceB_0"
_LAST_WHEEL_WITH_TLSIMU = "genicam==1.5.0"


def build() -> Path:
    """The fault layer's .cti file. It is kept in the virtual environment, off the import path."""
    folder, source = Path(sys.prefix) / "gentl-rig", Path(__file__).with_name("faultcam.c")
    real = folder / "genicam" / "TLSimu.cti"
    if not real.exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--only-binary", ":all:"]
        into = ["--python-version", "3.11", "--upgrade", "--target", str(folder)]
        subprocess.run([*pip, *into, _LAST_WHEEL_WITH_TLSIMU], check=True)
    layer = folder / f"faultcam-{hashlib.sha256(source.read_bytes()).hexdigest()[:8]}.cti"
    if not layer.exists():
        linking = ["-Wl,--no-as-needed", str(real), f"-Wl,-rpath,{real.parent}", "-ldl"]
        gcc = ["gcc", "-O2", "-shared", "-fPIC", f'-DREAL="{real}"', "-o", str(layer)]
        subprocess.run([*gcc, str(source), *linking], check=True)
    return layer


class Rig:
    """Steers every camera of the producer at once, from any process."""

    def __init__(self, producer: Path, folder: Path) -> None:
        self.producer, self.folder = producer, folder

    def set(self, name: str, value: object = 1) -> None:
        draft = self.folder / "draft"
        draft.write_bytes(value if isinstance(value, bytes) else str(value).encode())
        draft.replace(self.folder / name)

    def clear(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
