"""Failures that a user can put right. Each message names the cause in one line."""


class AppError(Exception):
    pass


class ConfigError(AppError):
    """The configuration or a recipe cannot be used."""


class StoreError(AppError):
    """The database or the evidence folder cannot be used."""


class PlcError(AppError):
    """The Modbus port cannot be opened, or the other side does not answer."""


class ChildError(AppError):
    """A supervised process raised, died or did not answer in time. It has been stopped."""
