"""What label files say, before any image is opened."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

SPLITS = ("train", "val", "test")
LABEL_SUFFIXES = (".xml", ".json", ".txt")
MAX_FILE_BYTES = 1 << 30
_SPLIT_WORDS = re.compile(r"(?<![a-z])(train(?:ing|val)?|val(?:id|idation)?|test(?:ing)?)(?![a-z])")


class BadLabel(Exception):
    """The message gives the cause; whoever catches it knows the file."""


@dataclass(frozen=True)
class Problem:
    severity: Literal["error", "warning"]
    """An error would lose or falsify labels, so it stops training and evaluation."""
    kind: str
    file: Path
    message: str

    def __str__(self) -> str:
        return f"{self.file}{', ' if self.message.startswith('line ') else ': '}{self.message}"


@dataclass(frozen=True)
class Box:
    class_name: str
    xyxy: tuple[float, float, float, float]

    def __post_init__(self) -> None:
        if not isinstance(self.class_name, str) or not self.class_name.strip():
            raise BadLabel("a box has no class name")
        if not all(map(math.isfinite, self.xyxy)):
            raise BadLabel(f"a box of {self.class_name} has a side that is not a number")
        if self.xyxy[2] <= self.xyxy[0] or self.xyxy[3] <= self.xyxy[1]:
            raise BadLabel(f"a box of {self.class_name} has no area")


@dataclass(eq=False)
class Entry:
    """One image and its labels."""

    source: Path
    """The label file or, without one, the image."""
    image_name: str = ""
    """As the label file gives it, perhaps with the folders of another computer."""
    boxes: list[Box] = field(default_factory=list)
    in_pixels: bool = True
    """Otherwise the boxes are in fractions of the image."""
    stated_wh: tuple[int, int] | None = None
    embedded: bool = False
    """Whether the label file holds a copy of the image."""
    shares_source: bool = False
    image: Path | None = None
    split: str | None = None
    problems: list[Problem] = field(default_factory=list)

    @property
    def usable(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def error(self, kind: str, message: str, file: Path | None = None) -> None:
        self.problems.append(
            Problem("error", kind, file or self.source, self._about(message, file))
        )

    def warning(self, kind: str, message: str, file: Path | None = None) -> None:
        self.problems.append(
            Problem("warning", kind, file or self.source, self._about(message, file))
        )

    @contextmanager
    def reading(self, place: str = "") -> Iterator[None]:
        """Notes what is wrong with one part of the file, so that the rest is still checked."""
        try:
            yield
        except KeyError as error:
            self.error("bad label", f"{place}{error} is missing")
        except (
            BadLabel,
            ValueError,
            TypeError,
            IndexError,
            AttributeError,
            OverflowError,
        ) as error:
            self.error("bad label", f"{place}{error}")

    def _about(self, message: str, file: Path | None) -> str:
        return f"{self.image_name}: {message}" if self.shares_source and not file else message


def read_bytes(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BadLabel(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return file.read_bytes()
    except OSError as error:
        raise BadLabel(f"it cannot be read: {error.strerror}") from error


def read_lines(file: Path) -> list[str]:
    try:
        return read_bytes(file).decode("utf-8-sig").splitlines()
    except UnicodeError as error:
        raise BadLabel("it is not UTF-8 text; save it as UTF-8") from error


def stated_size(width: object, height: object) -> tuple[int, int] | None:
    """Writers that did not know the size give 0 or nothing."""
    size = tuple(round(float(str(side or 0))) for side in (width, height))
    return (size[0], size[1]) if min(size) > 0 else None


def split_named(*names: str) -> str | None:
    """The split that the first telling name stands for."""
    words = (_SPLIT_WORDS.search(name.lower()) for name in names)
    word = next((match[1] for match in words if match), None)
    return word and next(split for split in SPLITS if word.startswith(split))
