"""Changes values in the TOML files that users write, and keeps their comments and layout."""

import difflib
import itertools
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, InlineTable, Table, Whitespace

from app.errors import ConfigError

Values = Mapping[str, Any]


def changed(values: Values, before: Values, after: Values) -> dict[str, Any]:
    """`values`, with only those changes that lead from `before` to `after`."""
    result = dict(values)
    for key in {**before, **after}:
        own, old, new = result.get(key, {}), before.get(key, {}), after.get(key)
        if key not in after:
            result.pop(key, None)
        elif key in before and old == new:
            continue
        elif isinstance(own, dict) and isinstance(old, dict) and isinstance(new, dict):
            result[key] = changed(own, old, new)
        else:
            result[key] = new
    return result


def rewritten(text: str, values: Values) -> str:
    """`text`, changed as little as it takes to hold `values`."""
    document = tomlkit.parse(text)
    _update_table(document, tomllib.loads(text), values)
    result = tomlkit.dumps(document)
    try:
        faithful = tomllib.loads(result) == values
    except ValueError:
        faithful = False
    if not faithful:
        raise ConfigError("this change does not fit the file's layout; make it in a text editor")
    return result


def _update_table(table: Any, old: Values, new: Values) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if key in old and old[key] == value:
            continue
        if isinstance(old.get(key), dict) and isinstance(value, dict):
            _update_table(table[key], old[key], value)
        elif isinstance(table.get(key), AoT) and value:
            _update_list(table[key], old[key], value)
        elif (key in old and isinstance(value, list)) or isinstance(table, InlineTable):
            table[key] = _inline(value)
        else:
            table[key] = value


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def _update_list(tables: AoT, old: list[Values], new: list[Values]) -> None:
    """Tables that stay are matched first, so that each keeps its own comments."""
    before, after = ([repr(sorted(table.items())) for table in side] for side in (old, new))
    steps = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for _, old_from, old_to, new_from, new_to in reversed(steps):
        kept = min(old_to - old_from, new_to - new_from)
        for step in range(kept):
            _update_table(tables[old_from + step], old[old_from + step], new[new_from + step])
        for place in reversed(range(old_from + kept, old_to)):
            _remove(tables, place)
        for values in reversed(new[new_from + kept : new_to]):
            tables.insert(old_from + kept, dict(values))


def _remove(tables: AoT, place: int) -> None:
    """tomlkit counts the comment above a table's heading as the end of the table before it."""
    ending = _ending(tables[place])
    del tables[place]
    if place < len(tables):
        tables[place].trivia.indent = "".join(item.as_string() for item in ending).lstrip("\n")
    elif tables:
        for item in ending:
            tables[-1].add(item)


def _ending(table: Table) -> list[Comment | Whitespace]:
    last_first = itertools.takewhile(lambda entry: entry[0] is None, reversed(table.value.body))
    return [item for _, item in last_first if isinstance(item, Comment | Whitespace)][::-1]
