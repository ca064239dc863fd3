"""The server and the coils, over real sockets on the loopback interface."""

import asyncio
import itertools
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import pytest
from pymodbus import ModbusException
from pymodbus.client import ModbusTcpClient
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from app.config import PlcConfig
from app.errors import PlcError
from app.plc.coils import Coils
from app.plc.handshake import Handshake, Wiring
from app.plc.link import Backlog, Condition, Notice
from app.plc.server import RegisterServer
from app.verdict import Grade, Verdict
from camera.faults import Reason
from tests.waiting import until

PASS, REJECT = Grade(Verdict.PASS, ""), Grade(Verdict.REJECT, "", Reason.TOO_LARGE, 3, 2)


@pytest.fixture
def serve(port):
    with ExitStack() as stack:

        def start(**keys):
            config = PlcConfig(mode="server", port=port, **keys)
            link = Handshake(config, Wiring(needs_heartbeat=False), Backlog())
            link.beat(Condition(online=True))
            stack.enter_context(closing(RegisterServer(config, link)))
            return link

        yield start


def client(port, source="127.0.0.1"):
    return ModbusTcpClient("127.0.0.1", port=port, source_address=(source, 0), retries=0, timeout=1)


@pytest.mark.skipif(not shutil.which("mbpoll"), reason="mbpoll is not installed")
def test_mbpoll_reads_and_acknowledges_a_result_and_cannot_write_one(serve, port):
    def mbpoll(*arguments, values=()):
        command = ["mbpoll", "-0", "-1", "-p", port, *arguments, "127.0.0.1", *values]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True)

    def read(*arguments):
        return [int(word) for word in re.findall(r"\]:\s+(\d+)", mbpoll(*arguments).stdout)]

    link = serve()
    link.send(Notice(1, 70_000, REJECT, time.monotonic()))
    assert read("-r", 100, "-c", 12) == [1, 1, 0b1011, 0, 0, 1, 1, 4464, 2, 3, 2, 2]
    assert read("-r", 106, "-t", "4:int", "-B") == [70_000]
    assert "Illegal data address" in mbpoll("-r", 108, values=[1]).stderr
    mbpoll("-r", 4, "-t", "4:int", "-B", values=[80_000])
    mbpoll("-r", 2, values=[1])
    assert (read("-r", 105, "-c", 7), link.part_id(None)) == ([0] * 7, 80_000)


def test_only_the_plcs_own_registers_can_be_written(serve, port):
    link = serve()
    with client(port) as plc:
        refused = [
            plc.write_register(102, 0xFFFF),
            plc.write_registers(3, [5] * 6),
            plc.write_coil(3 * 16, True),
            plc.mask_write_register(address=102, and_mask=0, or_mask=16),
            plc.read_holding_registers(110, count=3),
            plc.read_input_registers(100),
            plc.write_register(3, 5, device_id=2),
        ]
        assert [answer.isError() for answer in refused] == [True] * len(refused)
        assert link.requested_recipe == 0
        both = plc.readwrite_registers(read_address=100, read_count=12, write_address=3, values=[6])
        assert (both.registers[:3], link.requested_recipe) == ([1, 1, 1], 6)


def test_only_allowed_addresses_are_served(serve, port):
    link = serve(allow=["127.0.0.2"])
    with client(port) as stranger, pytest.raises((ModbusException, ConnectionError)):
        stranger.write_register(3, 9)
    with client(port, "127.0.0.2") as plc:
        assert plc.read_holding_registers(100).registers == [1]
    assert link.requested_recipe == 0


def test_rubbish_on_another_connection_disturbs_nothing(serve, port):
    serve()
    rng = np.random.default_rng(0)
    with client(port) as plc:
        for size in range(1, 60):
            with socket.create_connection(("127.0.0.1", port)) as noise:
                noise.sendall(bytes([0, 1, 0, 0, 0, size + 1, 1]) + rng.bytes(size))
            assert plc.read_holding_registers(100).registers == [1]


def test_a_port_in_use_is_an_error_that_says_so(serve):
    serve()
    with pytest.raises(
        PlcError, match=r"cannot listen on 127\.0\.0\.1:\d+: Address already in use"
    ):
        serve()


@contextmanager
def io_block(port, writes):
    """A remote I/O block that notes each write as (time, coil, value)."""

    async def note(function, start, address, count, registers, values):
        if values:
            writes.append((time.monotonic(), address, values[0]))

    async def serve():
        coils = SimData(0, values=[False] * 16, datatype=DataType.BITS)
        device = SimDevice(1, [coils], use_bit_addressing=True, action=note)
        server = ModbusTcpServer(device, address=("127.0.0.1", port))
        await server.serve_forever(background=True)
        listening.set()
        await asyncio.to_thread(closing_down.wait)
        await server.shutdown()

    listening, closing_down = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    assert listening.wait(5)
    try:
        yield
    finally:
        closing_down.set()
        thread.join()


def coils(port, may_pass=True, **keys):
    timing = {"delay_ms": 200, "pulse_ms": 150}
    return closing(Coils(PlcConfig(mode="coils", port=port, **timing | keys), may_pass))


def pulses(writes):
    return [coil for _, coil, value in writes if value and coil < 2]


def test_coils_are_cleared_on_connecting_and_pulsed_after_their_delay(port):
    writes = []
    with io_block(port, writes), coils(port) as link:
        assert [write[1:] for write in writes[:3]] == [(0, False), (1, False), (2, False)]
        for coil, grade in enumerate([PASS, REJECT]):
            writes.clear()
            link.send(Notice(1, 0, grade, ended_at := time.monotonic()))
            until(lambda: not link.delivering(0))
            (on_at, *on), (off_at, *off) = (write for write in writes if write[1] < 2)
            assert (on, off) == ([coil, True], [coil, False])
            assert (on_at - ended_at >= 0.2, off_at - on_at >= 0.1) == (True, True)
        assert [(s.event, s.verdict) for s in link.take_signals()] == [
            ("pulsed", "pass"),
            ("pulsed", "reject"),
        ]


@pytest.mark.parametrize(("may_pass", "age_s", "code"), [(True, 1, 30), (False, 0, 32)])
def test_a_late_or_simulated_pass_pulses_the_reject_coil(port, may_pass, age_s, code):
    writes = []
    with io_block(port, writes), coils(port, may_pass) as link:
        link.send(Notice(1, 0, PASS, time.monotonic() - age_s))
        until(lambda: not link.delivering(0))
        assert (pulses(writes), link.take_signals()[0].code) == ([1], code)


def test_a_pulse_that_the_block_missed_is_never_retried(port):
    writes = []
    with coils(port) as link:
        assert link.faults[0].reason is Reason.PLC_SILENT
        link.send(Notice(1, 0, PASS, time.monotonic()))
        until(lambda: not link.delivering(0))
        with io_block(port, writes):
            until(lambda: not link.faults and len(writes) > 4)
            assert (pulses(writes), link.take_signals()[0].event) == ([], "failed")
        until(lambda: link.faults)


def test_the_health_coil_toggles_only_while_the_loop_beats_and_shadow_is_set_while_connected(port):
    writes = []

    def health():
        return [value for _, coil, value in writes if coil == 2]

    with io_block(port, writes):
        with coils(port, shadow=True, shadow_coil=5) as link:
            until(lambda: link.beat(Condition(online=True)) or sum(health()) == 2)
            assert not any(a and b for a, b in itertools.pairwise(health()))
            beaten = len(health())
            until(lambda: len(health()) >= beaten + 4)
            assert not any(health()[beaten:])
        assert [value for _, coil, value in writes if coil == 5] == [True, False]
