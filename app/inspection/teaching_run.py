"""Runs the line for one profile, to teach a recipe. Nothing is recorded and nothing passes."""

import time
from collections.abc import Callable, Iterator, Sequence

from app.config import Config
from app.errors import CancelledError, ConfigError
from app.inspection.recipes.limits import Taught
from app.inspection.recipes.recipe import Recipe
from app.inspection.recipes.sketch import packed
from app.inspection.recipes.teaching import learn
from app.inspection.supply import Supply
from app.inspection.wiring import open_link
from app.plc.link import Backlog, Condition, Notice
from app.verdict import Grade, Verdict
from camera.faults import Fault, Reason
from camera.frame import Begin, End, Event, Status

_HAND_OVER_S = 2
_TEACHING = Grade(Verdict.UNINSPECTED, "used for teaching", Reason.UNTAUGHT)


def teach_from_line(
    config: Config,
    recipe: Recipe,
    on_faults: Callable[[Sequence[Fault]], None],
    cancelled: Callable[[], bool] = lambda: False,
) -> dict[str, Taught]:
    if not (config.cameras or config.replay.path):
        raise ConfigError("teaching needs configured cameras, or frames given with --replay")
    supply = Supply(config)
    if supply.line:
        supply.line.learn_belt()
    else:
        config = config.model_copy(update={"plc": config.plc.model_copy(update={"mode": "off"})})
    with supply.running(recipe), open_link(config, supply, Backlog()) as plc:

        def events() -> Iterator[Event]:
            part_ids: dict[int, int] = {}
            reported = None
            for event in supply.source.events():
                if cancelled():
                    raise CancelledError("teaching was cancelled")
                if isinstance(event, Status):
                    faults = (*event.faults, *plc.faults)
                    plc.beat(Condition(True, bool(part_ids), recipe.spec.number, faults))
                    if faults != reported:
                        on_faults(reported := faults)
                elif isinstance(event, Begin):
                    part_ids[event.profile] = event.plc_part_id or 0
                elif isinstance(event, End):
                    plc.send(Notice(None, part_ids[event.profile], _TEACHING, time.monotonic()))
                yield event

        taught = learn(events(), supply.source.layout, recipe)
        for face, belt in (supply.line.belts if supply.line else {}).items():
            taught[face] = taught[face].model_copy(update={"belt": packed(belt)})
        plc.beat(Condition())
        ended_at = time.monotonic()
        while plc.delivering(ended_at) and time.monotonic() - ended_at < _HAND_OVER_S:
            time.sleep(0.05)
        return taught
