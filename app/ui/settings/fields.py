"""Keys of the TOML files as text that can be edited. Their models say what kind each is."""

import copy
import functools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel

Values = dict[str, Any]
Kind = Literal["text", "number", "flag", "choice", "texts", "span", "guess"]


@dataclass(frozen=True)
class Field:
    key: str
    """Dotted, as the file spells it."""
    title: str
    kind: Kind = "text"
    default: Any = None
    choices: tuple[str, ...] = ()

    def get(self, values: Mapping[str, Any]) -> Any:
        def inner(table: Any, name: str) -> Any:
            return table.get(name) if isinstance(table, Mapping) else None

        return functools.reduce(inner, self.key.split("."), values)

    def put(self, values: Values, text: str) -> Values:
        """A copy with this text's value. Text that was not touched leaves its value as it is."""
        if text == shown(self.get(values)):
            return values
        *sections, name = self.key.split(".")
        table = values = copy.deepcopy(values)
        for section in sections:
            table = table.setdefault(section, {})
        if text.strip():
            table[name] = self._parsed(text.strip())
        else:
            table.pop(name, None)
        return values

    def _parsed(self, text: str) -> Any:
        """What is not a number stays text, for the file's own check to explain."""
        items = [item.strip() for item in text.replace("\N{FULLWIDTH COMMA}", ",").split(",")]
        match self.kind:
            case "flag" | "guess" if text in ("true", "false"):
                return text == "true"
            case "number" | "guess":
                return _number(text)
            case "span":
                return list(map(_number, items))
            case "texts":
                return items[0] if len(items) == 1 else list(filter(None, items))
        return text


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(shown, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def fields_of(model: type[BaseModel], titles: Mapping[str, str]) -> list[Field]:
    return [_field(model, key, title) for key, title in titles.items()]


def _field(model: type[BaseModel], key: str, title: str) -> Field:
    for name in key.split("."):
        info = {own.alias or known: own for known, own in model.model_fields.items()}[name]
        types = list(_types(info.annotation))
        model = next((t for t in types if isinstance(t, type) and issubclass(t, BaseModel)), model)
    choices = tuple(each for each in types if isinstance(each, str))
    kinds: dict[Kind, bool] = {
        "choice": bool(choices),
        "flag": bool in types,
        "texts": ... in types,
        "span": tuple in types,
        "number": int in types or float in types,
        "text": True,
    }
    default = None if info.is_required() else info.get_default(call_default_factory=True)
    return Field(key, title, next(kind for kind, fits in kinds.items() if fits), default, choices)


def _types(annotation: Any) -> Iterator[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    yield origin or annotation
    for argument in arguments[:1] if origin is Annotated else arguments:
        yield from _types(argument)


def _number(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
