"""The configuration as the window reads and saves it."""

import threading
from collections.abc import Sequence
from importlib.metadata import files
from pathlib import Path
from typing import Any

from app.config import DEFAULT_FILE, Config, config_from, default_file
from app.toml_editing import Values, changed, rewritten
from app.toml_file import parsed, read_text, write_text


class ConfigFile:
    def __init__(self, path: Path | None = None, overrides: Sequence[str] = ()) -> None:
        self.path = (path or default_file()).absolute()
        self.overrides = list(overrides)
        self._may_be_absent, self._saving = path is None, threading.Lock()

    def values(self) -> dict[str, Any]:
        """What the file says, without defaults or overrides."""
        return parsed(self._text(), self.path)

    def load(self) -> Config:
        return config_from(self.values(), self.path, self.overrides)

    def save(self, before: Values, after: Values) -> Config:
        """Makes the changes from `before` to `after`, unless the result is invalid.

        A key that is saved is no longer overridden by the command line.
        """
        with self._saving:
            text, saved = self._text(), differences(before, after)
            values = changed(parsed(text, self.path), before, after)
            overrides = [o for o in self.overrides if o.partition("=")[0].strip() not in saved]
            config = config_from(values, self.path, overrides)
            write_text(self.path, rewritten(text, values))
            self.overrides = overrides
            return config

    def _text(self) -> str:
        return (
            _shipped() if self._may_be_absent and not self.path.exists() else read_text(self.path)
        )


def provide_default() -> Path:
    """Gives an installation's user a commented file of their own, unless they have one."""
    if not (file := default_file()).exists():
        write_text(file, _shipped())
    return file


def _shipped() -> str:
    installed = (file for file in files("alusight") or () if file.name == DEFAULT_FILE.name)
    return next((file.read_text("utf-8") for file in installed), "")


def differences(before: Values, after: Values) -> dict[str, tuple[Any, Any]]:
    """For each dotted key that differs, its old and new value. None stands for unset."""
    old, new = _flat(before), _flat(after)
    pairs = {key: (old.get(key), new.get(key)) for key in old | new}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _flat(values: Values, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
