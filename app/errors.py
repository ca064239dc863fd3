"""Failures that a user can put right. Each message names the cause in one line."""

from camera.faults import CameraError
from camera.images import ImageError
from models.errors import DatasetError, DetectionError, ModelError


class AppError(Exception):
    pass


class ConfigError(AppError):
    """The configuration or a recipe cannot be used."""


class StoreError(AppError):
    """The database or the evidence folder cannot be used."""


class FolderInUseError(StoreError):
    """Another station owns the data folder."""


class PlcError(AppError):
    """The Modbus port cannot be opened, or the other side does not answer."""


class AccessError(AppError):
    """An act needs an engineer who is logged in, or a name or password is not accepted."""


class CancelledError(AppError):
    """The user has called a job off."""


class ChildError(AppError):
    """A supervised process raised, died or did not answer in time. It has been stopped."""


EXPECTED = (AppError, CameraError, ImageError, ModelError, DatasetError, DetectionError, OSError)
"""What is reported in one line. Anything else is a bug, and gets its traceback."""
