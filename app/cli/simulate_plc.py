"""`alusight simulate-plc`."""

from contextlib import closing
from typing import Annotated

import typer

from app.cli.options import AsJson
from app.cli.output import emit_json, say
from camera.faults import Reason


def simulate_plc(
    host: Annotated[str, typer.Option(help="The station's address.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=0xFFFF)] = 502,
    profiles: Annotated[int, typer.Option(min=1, help="How many to send.")] = 10,
    first_id: Annotated[int, typer.Option(min=0, max=2**31, help="The first part id.")] = 1,
    recipe: Annotated[int, typer.Option(min=0, max=0xFFFF, help="The recipe to ask for.")] = 0,
    length_mm: Annotated[float, typer.Option(min=1)] = 1000,
    gap_mm: Annotated[float, typer.Option(min=1)] = 400,
    speed_mm_s: Annotated[float, typer.Option(min=1, max=10_000)] = 500,
    patience_s: Annotated[
        float, typer.Option(min=0, help="How long to wait for ready, and for the last result.")
    ] = 30,
    as_json: AsJson = False,
) -> None:
    """Play a running station's PLC. Exits with 1 unless each part gets one result, in order."""
    from app.plc.simulator import Conveyor, PlcSimulator

    part_ids, answered = range(first_id, first_id + profiles), []
    conveyor = Conveyor(length_mm, gap_mm, speed_mm_s)
    with closing(PlcSimulator(host, port, conveyor, recipe)) as plc:
        for result in plc.run(part_ids, patience_s):
            answered.append(result.part_id)
            if as_json:
                keys = ("number", "part_id", "verdict", "defect_count", "worst_class", "reason")
                emit_json({key: getattr(result, key) for key in keys})
            else:
                reason = Reason(result.reason)
                why = f": reason {reason:d}, {reason.name.lower()}" if reason else ""
                print(f"{result.verdict:<11} part {result.part_id}{why}", flush=True)
    in_order = [part_id for part_id in answered if part_id in part_ids] == list(part_ids)
    say(f"{profiles} parts, {len(answered)} results" + ", not one each in order" * (not in_order))
    raise typer.Exit(0 if in_order else 1)
