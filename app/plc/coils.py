"""Pulses on the coils of a remote I/O block. Only its timing says which part a pulse is for."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Sequence

from app.config import PlcConfig
from app.errors import PlcError
from app.plc.client import Client
from app.plc.link import Condition, Link, Notice
from app.verdict import Verdict
from camera.faults import Fault, Reason

_TICK_S = 0.005
_HEALTH_S = 0.25
_ANSWER_S = 0.5
_FULL = Fault(Reason.QUEUE_FULL, "profiles come faster than their pulses can be sent")


class Coils(Link):
    def __init__(self, config: PlcConfig, may_pass: bool) -> None:
        super().__init__(config, may_pass)
        self._client = Client(config.host, config.port, config.unit, _ANSWER_S)
        self.description = f"coils on {self._client.address}"
        self._queue: deque[Notice] = deque()
        self._healthy = False
        self._written = dict.fromkeys(config.coils, 0)
        self._fault: Fault | None = None
        self._pulse: tuple[int, float] | None = None
        self._closing, tried = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, args=[tried], name="coils", daemon=True)
        self._thread.start()
        tried.wait()

    @property
    def faults(self) -> Sequence[Fault]:
        return list(filter(None, [self._fault, _FULL if self._full else None]))

    @property
    def catching_up(self) -> bool:
        return self._full

    @property
    def _full(self) -> bool:
        return len(self._queue) >= self._config.queue

    def registers(self) -> dict[int, int]:
        return {} if self._fault else dict(self._written)

    def beat(self, condition: Condition) -> None:
        self._healthy = condition.online and not condition.faults

    def delivering(self, since: float) -> bool:
        return bool(self._queue or self._pulse) and self._thread.is_alive()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _enqueue(self, notice: Notice) -> None:
        if self._full:
            self._note(notice, "failed")
        else:
            self._queue.append(notice)

    def _run(self, tried: threading.Event) -> None:
        while not self._closing.is_set():
            try:
                self._clear(self.shadow)
                self._fault = None
                tried.set()
                self._drive()
            except PlcError as error:
                self._fault = Fault(Reason.PLC_SILENT, f"the I/O block at {error}; check its cable")
                self._pulse = None
                tried.set()
                while self._queue:  # by the time it is back, the gate has another part before it
                    self._note(self._queue.popleft(), "failed")
                self._closing.wait(_ANSWER_S)
        with contextlib.suppress(PlcError):
            self._clear(shadow=False)
        self._client.close()

    def _write(self, coil: int, value: bool) -> None:
        self._client.write_coil(coil, value)
        self._written[coil] = int(value)

    def _clear(self, shadow: bool) -> None:
        for coil in self._config.coils:
            self._write(coil, shadow and coil == self._config.shadow_coil)

    def _drive(self) -> None:
        config, width_s = self._config, self._config.pulse_ms / 1000
        health, health_at, free_at = False, 0.0, 0.0
        while not self._closing.wait(_TICK_S):
            now = time.monotonic()
            if self._pulse and now >= self._pulse[1]:
                self._write(self._pulse[0], False)
                self._pulse, free_at = None, now + width_s
            elif not self._pulse and self._queue and now >= free_at:
                self._start_pulse(now)
            if now >= health_at:  # each toggle needs a beat of its own from the inspection loop
                health, self._healthy = self._healthy and not health, False
                health_at = now + _HEALTH_S
                self._write(config.health_coil, health)

    def _start_pulse(self, now: float) -> None:
        config, notice = self._config, self._queue[0]
        age_ms = 1000 * (now - notice.ended_at)
        if age_ms < config.delay_ms:
            return
        if age_ms > min(config.delay_ms + config.pulse_ms, config.deadline_ms):
            notice = notice.no_pass(Reason.LATE)
        coil = config.pass_coil if notice.grade.verdict is Verdict.PASS else config.reject_coil
        self._write(coil, True)
        self._pulse = coil, now + config.pulse_ms / 1000
        self._note(notice, "pulsed")
        self._queue.popleft()
