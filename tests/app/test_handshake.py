"""The register exchange, on an imagined clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import PlcConfig
from app.plc.handshake import Handshake, Wiring
from app.plc.inputs import PlcSilence
from app.plc.link import Backlog, Condition, Notice
from app.plc.registers import Bits
from app.verdict import Grade, Verdict
from camera.faults import Fault, Reason

PASS, REJECT = Grade(Verdict.PASS, ""), Grade(Verdict.REJECT, "", Reason.TOO_LARGE, 3, 2)


class Bench:
    def __init__(self, backlog=None, marks_profiles=True, may_pass=True, heard=True, **keys):
        self.now, self.events, self._beat = 100.0, [], 0
        wiring = Wiring(not may_pass, may_pass, True, marks_profiles, self.events.append)
        self.link = Handshake(PlcConfig(**keys), wiring, backlog or Backlog(), lambda: self.now)
        if heard:
            self.scan()
        self.link.beat(Condition(online=True))

    def scan(self, control=0):
        self._beat += 1
        self.link.write(0, [self._beat, control])

    def send(self, part_id, grade=PASS):
        self.link.send(Notice(part_id, part_id, grade, self.now))

    def read(self):
        return self.link.read(includes_result=True)

    def take(self):
        block = self.read()
        self.link.write(2, [block.number])
        return block


def test_the_registers_follow_the_map():
    bench = Bench()
    assert bench.read().words() == [1, 1, 0b11, 0, 0, *[0] * 7]
    bench.link.beat(Condition(True, True, 9))
    bench.send(0x10002, REJECT)
    bench.send(5)
    assert bench.take().words() == [1, 2, 0b1111, 0, 9, 1, 1, 2, 2, 3, 2, 2]
    assert bench.take().words() == [1, 2, 0b11111, 0, 9, 2, 0, 5, 1, 0, 0, 0]
    assert bench.read().words()[2:] == [0b111, 0, 9, *[0] * 7]
    assert [(s.profile_id, s.event, s.number, s.verdict) for s in bench.link.take_signals()] == [
        *((0x10002, event, 1, "reject") for event in ("shown", "acknowledged")),
        *((5, event, 2, "pass") for event in ("shown", "acknowledged")),
    ]


@pytest.mark.parametrize(
    ("last", "standing", "number"), [(0, 1, 2), (65535, 9, 1), (65534, 65535, 1)]
)
def test_numbers_skip_zero_and_the_standing_acknowledgement(last, standing, number):
    bench = Bench(Backlog(last))
    bench.link.write(2, [standing])
    bench.send(7)
    bench.link.write(2, [standing])
    assert (bench.read().number, bench.read().part_id) == (number, 7)


def test_an_acknowledgement_from_before_a_restart_loses_no_result():
    bench = Bench(Backlog(40, [Notice(1, 7, REJECT)]))
    bench.link.write(2, [41])
    assert (bench.read().number, bench.take().part_id, bench.read().verdict) == (42, 7, None)


@given(st.lists(st.one_of(st.sampled_from(["send", "take"]), st.integers(0, 12)), max_size=40))
def test_whatever_stale_numbers_are_written_each_result_is_read_in_order(steps):
    bench, sent, seen = Bench(queue=64), 0, []
    for step in [*steps, *["take"] * len(steps)]:
        if step == "send":
            sent += 1
            bench.send(sent)
        elif step != "take":
            bench.link.write(2, [step])
        elif bench.read().verdict:
            seen.append(bench.take().part_id)
    assert seen == list(range(1, sent + 1))


def test_a_pass_that_is_late_or_outlives_a_restart_is_uninspected_and_a_reject_stays():
    bench = Bench(Backlog(0, [Notice(1, 1, PASS), Notice(2, 2, REJECT)]), deadline_ms=500)
    bench.send(3)
    bench.now += 0.3
    bench.send(4)
    results = [bench.take(), bench.take()]
    assert Bits.PASS in bench.read().bits
    bench.now += 0.3
    results += [bench.take(), bench.take()]
    assert [(r.verdict, r.reason, Bits.PASS in r.bits) for r in results] == [
        ("uninspected", Reason.RESTARTED, False),
        ("reject", Reason.TOO_LARGE, False),
        ("uninspected", Reason.LATE, False),
        ("pass", 0, True),
    ]
    third = [(s.event, s.verdict) for s in bench.link.take_signals() if s.profile_id == 3]
    assert third == [("shown", "pass"), ("shown", "uninspected"), ("acknowledged", "uninspected")]


def test_a_simulated_pass_is_uninspected_and_shadow_fakes_nothing():
    simulated, shadow = Bench(may_pass=False), Bench(shadow=True)
    simulated.send(1)
    shadow.send(1, REJECT)
    assert (simulated.read().verdict, simulated.read().reason) == ("uninspected", Reason.SIMULATED)
    assert Bits.SIMULATED in simulated.read().bits
    assert shadow.read().bits & (Bits.SHADOW | Bits.PASS) == Bits.SHADOW


@pytest.mark.parametrize("first_has_ended", [False, True])
def test_neither_of_two_outstanding_parts_with_one_id_passes(first_has_ended):
    bench = Bench()
    assert bench.link.claim(7) is None
    if first_has_ended:
        bench.send(7)
    assert bench.link.claim(7).reason is Reason.PART_ID
    for _ in range(2 - first_has_ended):
        bench.send(7)
    assert [bench.take().reason for _ in range(2)] == [Reason.PART_ID] * 2
    assert bench.link.claim(7) is None
    bench.send(7)
    assert bench.take().verdict == "pass"


def test_a_full_queue_drops_ready_and_an_overrun_stands_until_it_is_cleared():
    bench = Bench(queue=2)
    for part_id in (1, 2, 3):
        bench.send(part_id)
    assert bench.read().bits & (Bits.READY | Bits.OVERRUN) == Bits.OVERRUN
    assert [bench.take().part_id for _ in range(3)] == [1, 2, 0]
    assert (bench.read().fault, Bits.READY in bench.read().bits) == (Reason.QUEUE_FULL, True)
    bench.scan(control=2)
    assert bench.read().bits == Bits.ONLINE | Bits.READY
    assert (3, "failed") in [(s.profile_id, s.event) for s in bench.link.take_signals()]


def test_a_fault_is_cleared_only_on_a_rising_edge_and_only_once_its_cause_is_gone():
    bench = Bench()
    bench.link.beat(Condition(True, faults=(Fault(Reason.CAMERA, ""),)))
    bench.scan(control=2)
    assert (bench.read().fault, Bits.READY in bench.read().bits) == (Reason.CAMERA, False)
    bench.link.beat(Condition(True, faults=(Fault(Reason.CAMERA, ""),)))
    bench.link.beat(Condition(True))
    bench.scan(control=2)
    assert bench.read().bits == Bits.ONLINE | Bits.READY | Bits.FAULT
    bench.scan()
    bench.scan(control=2)
    assert bench.read().fault == 0


def test_ready_drops_the_moment_that_another_recipe_is_asked_for():
    bench = Bench()
    bench.link.write(3, [4])
    assert Bits.READY not in bench.read().bits
    bench.link.beat(Condition(True, recipe=4))
    assert Bits.READY in bench.read().bits


def test_a_heartbeat_that_stands_still_is_silence_even_while_writes_go_on():
    bench = Bench(timeout_ms=500)
    for _ in range(3):
        bench.now += 0.2
        bench.link.write(0, [1, 0])
    assert (bench.read().fault, type(bench.events[-1])) == (Reason.PLC_SILENT, PlcSilence)


def test_no_profile_is_recognised_until_its_bit_is_known():
    bench = Bench(heard=False, timeout_ms=500)
    for beat in range(1, 5):
        assert Bits.READY not in bench.read().bits
        bench.now += 0.2
        bench.link.write(0, [beat])
    assert [event.present for event in bench.events] == [None, None, None, False]
    assert Bits.READY in bench.read().bits


def test_each_write_is_an_event_and_the_position_wraps():
    bench = Bench()
    bench.link.write(6, [0xFFFF, 0xFFFE])
    bench.link.write(1, [1, 0, 0, 1, 2, 0, 3])
    bench.link.write(1, [0])
    assert [(e.present, e.part_id, e.position_mm) for e in bench.events[1:]] == [
        (False, 0, -2),
        (True, 0x10002, 3),
        (False, 0x10002, None),
    ]
