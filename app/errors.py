"""Failures that a user can put right. Each message names the cause in one line."""


class AppError(Exception):
    pass


class ConfigError(AppError):
    """The configuration cannot be used."""


class StoreError(AppError):
    """The database or the evidence folder cannot be used."""


class ChildError(AppError):
    """A supervised process raised, died or did not answer in time. It has been stopped."""
