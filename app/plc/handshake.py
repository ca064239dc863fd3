"""The station's side of the register exchange: one result at a time, until it is acknowledged."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from app.config import PlcConfig
from app.plc.inputs import SILENT, Inputs, Listener
from app.plc.link import Backlog, Condition, Link, Notice
from app.plc.registers import LAST_WORD, STATION_START, Bits, Control, StationBlock
from app.verdict import Verdict
from camera.faults import Fault, Reason

_FULL = Fault(Reason.QUEUE_FULL, "the queue of results is full; the PLC does not acknowledge them")


@dataclass(frozen=True)
class Wiring:
    """How much of the line rests on the PLC."""

    simulated: bool = False
    may_pass: bool = True
    needs_heartbeat: bool = True
    """Otherwise only a heartbeat that starts and then stops is a fault."""
    marks_profiles: bool = False
    listener: Listener = lambda event: None


class Handshake(Link):
    """The Modbus server's thread calls `read`, `write` and `tick`."""

    def __init__(
        self,
        config: PlcConfig,
        wiring: Wiring,
        backlog: Backlog,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(config, wiring.may_pass)
        self.description = f"server on {config.host}:{config.port}"
        self._wiring, self._clock, self._lock = wiring, clock, threading.Lock()
        self._inputs = Inputs(config.timeout_ms / 1000, wiring.listener)
        self._condition, self._heartbeat = Condition(), 0
        self._latched, self._overrun = Reason.NONE, False
        self._started = False
        self._expected: Counter[int] = Counter()
        self._repeated: set[int] = set()
        self._asked_at = -math.inf
        self._queue = deque(notice.no_pass(Reason.RESTARTED) for notice in backlog.unacknowledged)
        self._number = backlog.last_number
        self._fetched: Notice | None = None
        self._show_next()

    @property
    def faults(self) -> Sequence[Fault]:
        inputs = self._inputs
        silent = not inputs.alive and (inputs.ever_heard or self._wiring.needs_heartbeat)
        # Frames that no camera took lose nothing by it, so they are still inspected.
        full = self._full and self._wiring.needs_heartbeat
        return [SILENT] * silent + [_FULL] * full

    @property
    def requested_recipe(self) -> int:
        return self._inputs.block.recipe

    @property
    def catching_up(self) -> bool:
        return self._full and self.delivering(-math.inf)

    @property
    def _full(self) -> bool:
        return len(self._queue) >= self._config.queue

    def part_id(self, latched: int | None) -> int:
        return self._inputs.block.part_id if latched is None else latched

    def claim(self, part_id: int | None) -> Fault | None:
        if part_id is None or not self._wiring.marks_profiles:
            return None
        with self._lock:
            waiting = any(notice.part_id == part_id for notice in self._queue)
            self._expected[part_id] += 1
            if not waiting and self._expected[part_id] == 1:
                return None
            # The PLC could not tell whose pass is whose, so the earlier part loses its pass too.
            self._repeated.add(part_id)
            self._withdraw(Reason.PART_ID, lambda notice: notice.part_id == part_id)
        return Fault(Reason.PART_ID, f"the part id {part_id} repeats one that is still outstanding")

    def beat(self, condition: Condition) -> None:
        with self._lock:
            self._condition, self._heartbeat = condition, self._heartbeat + 1
            self._started |= condition.online and not condition.faults
            self._latch(condition.faults)

    def delivering(self, since: float) -> bool:
        patience_s = max(self._config.timeout_ms, self._config.deadline_ms) / 1000
        return bool(self._queue) and self._clock() - max(self._asked_at, since) < patience_s

    def tick(self) -> None:
        with self._lock:
            self._expire()

    def read(self, includes_result: bool) -> StationBlock:
        with self._lock:
            self._asked_at = self._clock()
            self._expire()
            if self._queue and includes_result:
                self._fetched = self._queue[0]
            return self._block()

    def registers(self) -> dict[int, int]:
        with self._lock:
            own = enumerate(self._block().words(), STATION_START)
            return dict([*enumerate(self._inputs.block.words()), *own])

    def write(self, address: int, values: Sequence[int]) -> None:
        with self._lock:
            self._asked_at, before = self._clock(), self._inputs.block
            self._inputs.write(self._asked_at, address, values)
            after = self._inputs.block
            if after.control & ~before.control & Control.CLEAR_FAULT:
                self._latched, self._overrun = Reason.NONE, False
            if self._queue and before.acknowledged != after.acknowledged == self._number:
                # Nobody can acknowledge what nobody has read. That number is left from before a
                # restart, so the result shows again under the next one.
                if self._fetched:
                    self._note(self._fetched, "acknowledged", self._number)
                    self._queue.popleft()
                self._show_next()

    def _enqueue(self, notice: Notice) -> None:
        with self._lock:
            if notice.part_id in self._repeated:
                notice = notice.no_pass(Reason.PART_ID)
            self._expected -= Counter([notice.part_id])
            self._repeated.intersection_update(self._expected)
            if self._full:
                self._latch([_FULL])
                self._note(notice, "failed")
                return
            self._queue.append(notice.no_pass(Reason.LATE) if self._late(notice) else notice)
            if len(self._queue) == 1:
                self._show_next()

    def _block(self) -> StationBlock:
        block = self._status()
        if not self._queue:
            return block
        notice = self._queue[0]
        passed = notice.grade.verdict is Verdict.PASS
        return replace(
            block,
            bits=block.bits | Bits.RESULT_VALID | Bits.PASS * passed,
            number=self._number,
            part_id=notice.part_id,
            verdict=notice.grade.verdict,
            defect_count=notice.grade.defect_count,
            worst_class=notice.grade.worst_class,
            reason=notice.grade.code,
        )

    def _status(self) -> StationBlock:
        condition, inputs = self._condition, self._inputs
        faults = (*self.faults, *condition.faults)
        ready = (
            condition.online
            and not (faults or self._full)
            and inputs.block.recipe in (0, condition.recipe)
            and (inputs.in_step or not self._wiring.marks_profiles)
        )
        fault = faults[0].reason if faults else self._latched
        states = {
            Bits.ONLINE: condition.online,
            Bits.READY: ready,
            Bits.BUSY: condition.busy,
            Bits.FAULT: fault,
            Bits.OVERRUN: self._overrun,
            Bits.SIMULATED: self._wiring.simulated,
            Bits.SHADOW: self.shadow,
        }
        bits = Bits(sum(bit for bit, state in states.items() if state))
        return StationBlock(self._heartbeat, bits, fault, condition.recipe)

    def _latch(self, faults: Sequence[Fault]) -> None:
        """A fault stands until it is cleared, except what every start or changeover brings."""
        for fault in faults:
            if self._started and fault.reason is not Reason.RECIPE:
                self._latched = self._latched or fault.reason
            self._overrun |= fault.reason is Reason.QUEUE_FULL

    def _show_next(self) -> None:
        self._fetched = None
        if not self._queue:
            return
        self._number = self._number % LAST_WORD + 1
        if self._number == self._inputs.block.acknowledged:
            self._number = self._number % LAST_WORD + 1
        self._note(self._queue[0], "shown", self._number)

    def _late(self, notice: Notice) -> bool:
        return self._clock() - notice.ended_at > self._config.deadline_ms / 1000

    def _expire(self) -> None:
        self._inputs.tick(self._clock())
        self._withdraw(Reason.LATE, self._late)

    def _withdraw(self, code: Reason, affected: Callable[[Notice], bool]) -> None:
        for place, notice in enumerate(list(self._queue)):
            if notice.grade.verdict is Verdict.PASS and affected(notice):
                self._queue[place] = notice.no_pass(code)
                if place == 0:
                    self._note(self._queue[0], "shown", self._number)
