"""Tables on the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from models.training import tables


def print_table(rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(rows[0]):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    Console(markup=False, emoji=False).print(table)


def print_figures(*models: Mapping[str, Any]) -> None:
    for figures in models:
        if len(models) > 1:
            print(figures["model"])
        print_table(tables.by_class(figures))
        print_table(tables.by_size(figures))
    print_table(tables.side_by_side(models))
