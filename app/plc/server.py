"""Serves a handshake over Modbus TCP, in a thread of its own."""

import asyncio
import logging
import socket
import threading
from concurrent.futures import Future
from ipaddress import ip_address

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.server.requesthandler import ServerRequestHandler
from pymodbus.simulator import DataType, SimData, SimDevice

from app.config import PlcConfig
from app.errors import PlcError
from app.plc.handshake import Handshake
from app.plc.registers import PLC_WORDS, RESULT_NUMBER, STATION_START, STATION_WORDS, UNIT

_HOLDING_REGISTER_FUNCTIONS = (3, 6, 16, 22, 23)
_TICK_S = 0.02
_SILENT_CONNECTION_S = 60


class _GuardedServer(ModbusTcpServer):
    """pymodbus has no allow-list."""

    def __init__(self, device: SimDevice, config: PlcConfig) -> None:
        address = (config.host, config.port)
        super().__init__(device, address=address, max_silence=_SILENT_CONNECTION_S)
        self.allow = config.allow

    def callback_new_connection(self) -> ServerRequestHandler:
        return _GuardedConnection(self, None, None, None)


class _GuardedConnection(ServerRequestHandler):
    server: _GuardedServer

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        peer = transport.get_extra_info("peername")
        if peer and any(ip_address(peer[0]) in network for network in self.server.allow):
            super().connection_made(transport)
        else:
            transport.close()  # before a byte is read


class RegisterServer:
    def __init__(self, config: PlcConfig, handshake: Handshake) -> None:
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # it logs every bad request
        self._config, self._handshake = config, handshake
        self._closing = threading.Event()
        listening: Future[bool] = Future()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(listening)), name="modbus", daemon=True
        )
        self._thread.start()
        if not listening.result():
            cause = why_not_listening(config) or "the port was in use"
            raise PlcError(f"cannot listen on {config.host}:{config.port}: {cause}")

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    async def _serve(self, listening: Future[bool]) -> None:
        others = STATION_START + STATION_WORDS - PLC_WORDS
        blocks = [
            SimData(0, PLC_WORDS, datatype=DataType.REGISTERS),
            SimData(PLC_WORDS, others, datatype=DataType.REGISTERS, readonly=True),
        ]
        opened = False
        try:
            server = _GuardedServer(SimDevice(UNIT, blocks, action=self._access), self._config)
            opened = await server.listen()
        finally:
            listening.set_result(opened)
        while opened and not self._closing.is_set():
            self._handshake.tick()
            await asyncio.sleep(_TICK_S)
        await server.shutdown()

    async def _access(
        self,
        function: int,
        _start: int,
        address: int,
        count: int,
        registers: list[int],
        values: list[int] | list[bool] | None,
    ) -> ExcCodes | None:
        """Nothing here or in pymodbus waits before the answer is built, so each is one snapshot."""
        if function not in _HOLDING_REGISTER_FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        if values:
            self._handshake.write(address, values)
        elif address + count > STATION_START:
            block = self._handshake.read(address <= RESULT_NUMBER < address + count)
            registers[STATION_START : STATION_START + STATION_WORDS] = block.words()
        return None


def why_not_listening(config: PlcConfig) -> str | None:
    """pymodbus says only that it failed."""
    try:
        socket.create_server(
            (config.host, config.port),
            family=socket.AF_INET6 if ":" in config.host else socket.AF_INET,
        ).close()
    except PermissionError:
        return "this port needs privileges; choose a plc.port above 1023, or grant them"
    except OSError as error:
        return (error.strerror or str(error)).partition(" (while")[0]
    return None
