"""A Modbus TCP client that never retries, and whose every failure is a `PlcError`."""

import logging
from collections.abc import Callable

from pymodbus import ModbusException
from pymodbus.client import ModbusTcpClient
from pymodbus.pdu import ModbusPdu, PDUexception

from app.errors import PlcError


class Client:
    def __init__(self, host: str, port: int, unit: int, timeout_s: float) -> None:
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        self._client = ModbusTcpClient(host, port=port, timeout=timeout_s, retries=0)
        self._unit, self.address = unit, f"{host}:{port}"

    def write_coil(self, address: int, value: bool) -> None:
        self._ask(lambda: self._client.write_coil(address, value, device_id=self._unit))

    def write(self, address: int, words: list[int]) -> None:
        self._ask(lambda: self._client.write_registers(address, words, device_id=self._unit))

    def read(self, address: int, count: int) -> list[int]:
        read = self._client.read_holding_registers
        return list(self._ask(lambda: read(address, count=count, device_id=self._unit)).registers)

    def close(self) -> None:
        self._client.close()

    def _ask(self, request: Callable[[], ModbusPdu]) -> ModbusPdu:
        try:
            answer = request()
        except (ModbusException, OSError) as error:
            self.close()
            raise PlcError(f"{self.address} does not answer") from error
        if isinstance(answer, PDUexception):
            self.close()
            raise PlcError(f"{self.address} refuses with Modbus exception {answer.exception_code}")
        return answer
