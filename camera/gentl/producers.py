"""Finds GenTL producers, and the cameras that they see."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from harvesters.core import Harvester, ParameterKey, ParameterSet

from camera.faults import CameraError, SettingError

SEARCH_PATH = "GENICAM_GENTL64_PATH"


@dataclass(frozen=True)
class CameraInfo:
    serial: str
    vendor: str
    model: str
    name: str
    transport: str
    producer: str


def find_producers(configured: Sequence[Path]) -> list[Path]:
    """The configured files, or else those on the standard search path, which Harvesters ignores."""
    for file in configured:
        if not file.is_file():
            raise SettingError(f"there is no producer file {file}")
    folders = [Path(name) for name in os.environ.get(SEARCH_PATH, "").split(os.pathsep) if name]
    files = configured or [file for folder in folders for file in sorted(folder.glob("*.cti"))]
    if not files:
        raise SettingError(
            "no GenTL producer was found; install the camera maker's driver, "
            f"which sets {SEARCH_PATH}, or name its .cti file"
        )
    return list(dict.fromkeys(file.resolve() for file in files))


class Producers:
    """One look at what is plugged in. A process can have only one, since a second sees nothing."""

    def __init__(self, files: Sequence[Path]) -> None:
        complaints, logger = BufferingHandler(1000), logging.Logger("harvesters", logging.WARNING)
        logger.addHandler(complaints)  # Harvesters only logs a producer that it cannot load
        self._harvester = Harvester(config=ParameterSet({ParameterKey.LOGGER: logger}))
        for file in files:
            self._harvester.add_file(str(file))
        self._harvester.update()
        self.problems = [" ".join(record.getMessage().split()) for record in complaints.buffer]
        logger.disabled = True
        self.cameras = [_described(device) for device in self._harvester.device_info_list]

    def open(self, serial: str) -> Any:
        """Harvesters' `ImageAcquirer`. Of several producers that list it, the first that can."""
        refusals = []
        for index, camera in enumerate(self.cameras):
            if camera.serial == serial:
                try:
                    return self._harvester.create(index)
                except Exception as error:  # GenTL's and GenApi's have no common base
                    refusals.append(str(error))
        if refusals:
            raise CameraError(f"{serial} cannot be opened; is it in use? ({refusals[0]})")
        others = ", ".join(camera.serial for camera in self.cameras) or "none"
        notes = "; ".join([f"found: {others}", *self.problems])
        raise CameraError(f"no camera has the serial number {serial} ({notes})")

    def close(self) -> None:
        """Closes every camera too. Using one of its nodes after this crashes the process."""
        self._harvester.reset()


def _described(device: Any) -> CameraInfo:
    keys = ("serial_number", "vendor", "model", "user_defined_name", "tl_type")
    serial, vendor, model, name, transport = (device.property_dict.get(key) or "" for key in keys)
    return CameraInfo(serial, vendor, model, name, transport, device.parent.parent.path_name)
