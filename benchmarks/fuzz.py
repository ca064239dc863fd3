"""Feeds the readers damaged files, and the Modbus server nonsense on loopback (Linux).

    python -m benchmarks.fuzz [--cases 2000] [TARGET...]

Each target has a process of its own, capped at 12 GB of address space and 20 s a case. An input
may be read or refused; anything else is a crash, and is kept in the folder that is printed.
"""

import argparse
import faulthandler
import io
import itertools
import json
import logging
import multiprocessing
import random
import re
import resource
import shutil
import socket
import struct
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np

from app.config import DEFAULT_FILE, PlcConfig, load_config
from app.errors import EXPECTED, PlcError
from app.inspection.recipes.book import read_recipe
from app.plc.client import Client
from app.plc.handshake import Handshake, Wiring
from app.plc.link import Backlog
from app.plc.registers import MAP_VERSION, STATION_START, STATION_WORDS, UNIT, Bits
from app.plc.server import RegisterServer
from camera.images import encode_jpeg
from models import load_detector
from models.errors import DatasetError
from models.inference.loading import STARTER_MODEL
from models.training.datasets.check import check_dataset

_MEMORY_BYTES, _CASE_S = 12 << 30, 20
_DOCS = DEFAULT_FILE.parent / "docs"
_TOKENS = (
    *(b"-1", b"0", b"nan", b"inf", b"1e999", b"9" * 30, b"9" * 5000, b"true", b"null", b'""'),
    *(b"[]", b"{}", b"[" * 3000, b"\0", b"\xff\xfe", b'"\\ud800"', b"1979-05-27", b"\n", b"../x"),
)
_VALUES = (rb'"[^"\n]*"|[\w.]+', rb"(?<=[=:] )[^\n,\[{]+")
_LABELS = {
    "a.txt": "0 0.5 0.5 0.2 0.2\n0 0.1 0.1 0.3 0.1 0.2 0.4\n",
    "data.yaml": "train: .\nval: .\nnames: [dent]\n",
    "a.xml": "<annotation><filename>a.jpg</filename>"
    "<size><width>64</width><height>48</height></size>"
    "<object><name>dent</name><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax>"
    "</bndbox></object></annotation>",
    "coco.json": json.dumps(
        {
            "images": [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48}],
            "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 20, 30]}],
            "categories": [{"id": 1, "name": "dent"}],
        }
    ),
    "a.json": json.dumps(
        {
            "shapes": [{"label": "dent", "shape_type": "rectangle", "points": [[1, 2], [20, 30]]}],
            **{"imagePath": "a.jpg", "imageData": None, "imageWidth": 64, "imageHeight": 48},
        }
    ),
}

Cases = Iterator[Callable[[], object]]


def mutated(data: bytes, rng: random.Random) -> bytes:
    """Most changes swap one whole value for another, so that they get past the parser."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        values = list(itertools.islice(re.finditer(rng.choice(_VALUES), data), 5000))
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 4, 40, len(data)])
        if values and rng.random() < 0.7:
            start, end = rng.choice(values).span()
        new = rng.choice([rng.choice(_TOKENS)] * 3 + [rng.randbytes(min(end - start, 40))])
        data = data[:start] + new + data[end:]
    return data


def _toml(
    samples: list[Path], read: Callable[[Path], object], file: Path, rng: random.Random
) -> Cases:
    texts = [re.sub(rb"(?m)^#.*\n", b"", sample.read_bytes()) for sample in samples]
    while True:
        file.write_bytes(mutated(rng.choice(texts), rng))
        yield lambda: read(file)


def configurations(folder: Path, rng: random.Random) -> Cases:
    return _toml([DEFAULT_FILE, _DOCS / "trial-line.toml"], load_config, folder / "a.toml", rng)


def recipes(folder: Path, rng: random.Random) -> Cases:
    return _toml(sorted(_DOCS.glob("recipes/*")), read_recipe, folder / "a.toml", rng)


def labels(folder: Path, rng: random.Random) -> Cases:
    def check() -> None:
        problems = check_dataset(folder)["problems"]
        if errors := [problem for problem in problems if problem["severity"] == "error"]:
            raise DatasetError(errors[0]["message"])

    (folder / "a.jpg").write_bytes(encode_jpeg(np.zeros((48, 64, 3), np.uint8)))
    while True:
        name = rng.choice(list(_LABELS))
        for other, text in _LABELS.items():
            (folder / other).unlink(missing_ok=True)
            if other == name:
                (folder / other).write_bytes(mutated(text.encode(), rng))
            elif {other, name} == {"a.txt", "data.yaml"}:
                (folder / other).write_text(text)
        yield check


def models(folder: Path, rng: random.Random) -> Cases:
    """Mostly one member is damaged inside a sound archive, whose checksums would stop the rest."""
    with zipfile.ZipFile(STARTER_MODEL) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    file, frame = folder / "a.alusight", np.zeros((100, 100, 3), np.uint8)
    while True:
        victim = rng.choice([*members, "model.json", "model.json", "cpu.xml", None])
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, data in members.items():
                archive.writestr(name, mutated(data, rng) if name == victim else data)
        file.write_bytes(packed.getvalue() if victim else mutated(packed.getvalue(), rng))
        yield lambda: load_detector(file, "cpu").detect(frame)


def modbus(folder: Path, rng: random.Random) -> Cases:
    """After each burst the server must still answer, with its own registers as they were."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = PlcConfig(mode="server", port=listener.getsockname()[1])
    RegisterServer(config, Handshake(config, Wiring(), Backlog()))

    def request() -> bytes:
        function = rng.choice([3, 6, 16, 22, 23, rng.randrange(256)])
        words = [
            rng.choice([0, 1, 2, 7, 8, 100, 102, 108, 112, 0xFFFF])
            for _ in range(rng.choice([2, 2, 3, 4]))
        ]
        pdu = struct.pack(f">B{len(words)}H", function, *words)
        if function in (16, 23):
            pdu += bytes([2 * words[-1] % 256]) + rng.randbytes(2 * words[-1] % 256)
        frame = struct.pack(">3HB", rng.randrange(9), 0, len(pdu) + 1, UNIT) + pdu
        return frame if rng.random() < 0.6 else mutated(frame, rng)

    def send(burst: bytes) -> None:
        with socket.create_connection(("127.0.0.1", config.port), 0.02) as line, suppress(OSError):
            line.sendall(burst)
            line.recv(1024)
        with closing(Client("127.0.0.1", config.port, UNIT, 5)) as client:
            try:
                version, _, bits, *rest = client.read(STATION_START, STATION_WORDS)
            except PlcError as error:
                raise AssertionError("the server has stopped answering") from error
        assert (version, bits & (Bits.PASS | Bits.RESULT_VALID), any(rest[2:])) == (
            MAP_VERSION,
            0,
            False,
        )

    while True:
        (folder / "burst").write_bytes(
            burst := b"".join(request() for _ in range(rng.randint(1, 4)))
        )
        yield partial(send, burst)


_TARGETS = {each.__name__: each for each in (configurations, recipes, labels, models, modbus)}


def fuzz(target: str, count: int, folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    logging.disable()
    (folder / "case").mkdir()
    outcomes, slowest_s = Counter[str](), 0.0
    for number, case in enumerate(
        itertools.islice(_TARGETS[target](folder / "case", random.Random(0)), count)
    ):
        faulthandler.dump_traceback_later(_CASE_S, exit=True)
        started = time.perf_counter()
        try:
            case()
            outcomes["taken"] += 1
        except EXPECTED:
            outcomes["refused"] += 1
        except Exception:
            outcomes["CRASHED"] += 1
            print(number, traceback.format_exc(limit=-1)[-400:], file=sys.stderr)
            shutil.copytree(folder / "case", folder / str(number))
        slowest_s = max(slowest_s, time.perf_counter() - started)
    faulthandler.cancel_dump_traceback_later()
    print(f"{target}: {dict(outcomes)}; the slowest took {slowest_s:.1f} s", flush=True)
    sys.exit("CRASHED" in outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(_TARGETS))
    parser.add_argument("--cases", type=int, default=2000, help="A tenth of them for models.")
    wanted, failed = parser.parse_args(), False
    for target in wanted.targets:
        folder, count = (
            Path(tempfile.mkdtemp("-fuzz")),
            wanted.cases // (10 if target == "models" else 1),
        )
        process = multiprocessing.get_context("spawn").Process(
            target=fuzz, args=(target, count, folder)
        )
        process.start()
        process.join()
        if process.exitcode:
            failed = True
            print(f"{target} failed with status {process.exitcode}; its inputs are in {folder}")
        else:
            shutil.rmtree(folder)
    sys.exit(failed)


if __name__ == "__main__":
    main()
