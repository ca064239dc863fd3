"""Writes settings to a camera's GenICam features, and reads every one of them back."""

import contextlib
import difflib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from genicam import genapi

from camera.faults import SettingError
from camera.settings import CameraSettings, FeatureValue

_TRIGGER_SOURCES = {"software": "Software", "line": "Line1", "encoder": "Encoder0"}
_FLOAT_TOLERANCE = {"rel_tol": 0.02, "abs_tol": 0.1}
"""Cameras round exposure, gain and rate to steps of their own."""
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_SETTABLE = (
    genapi.IBoolean,
    genapi.ICommand,
    genapi.IEnumeration,
    genapi.IFloat,
    genapi.IInteger,
    genapi.IString,
)
_REFUSALS = (
    genapi.AccessException,
    genapi.InvalidArgumentException,
    genapi.OutOfRangeException,
    ValueError,
    OverflowError,
    TypeError,
)


@dataclass(frozen=True)
class _Wish:
    name: str
    """`Gain[Red]` is Gain while its selector is Red."""
    value: FeatureValue
    optional: bool = False
    """Not every camera has it, and one that lacks it behaves as wished."""


def configure(nodes: Any, settings: CameraSettings) -> dict[str, str]:
    """Returns what the camera reports afterwards. Raises `SettingError`."""
    wishes = [wish for wish in _wishes(nodes, settings) if not wish.optional or _has(nodes, wish)]
    refused = []
    for wish in wishes:
        try:
            _write(nodes, wish)
        except SettingError:
            refused.append(wish)
    for wish in refused:  # one feature can free another, as an offset does the width
        _write(nodes, wish)
    reported = {wish.name: _read_back(nodes, wish) for wish in wishes}
    return {name: value for name, value in reported.items() if value is not None}


def settable(nodes: Any) -> list[tuple[str, str, str]]:
    """The name, value and allowed values of each feature that has a value."""
    found = []
    for node in nodes.nodes:
        valued = isinstance(node, _SETTABLE) and not isinstance(node, genapi.ICommand)
        if valued and node.node.is_feature() and genapi.is_readable(node):
            with contextlib.suppress(genapi.GenericException):  # some refuse to be read after all
                found.append((node.node.name, node.to_string(), _allowed(node)))
    return sorted(found)


def _wishes(nodes: Any, settings: CameraSettings) -> list[_Wish]:
    """Features given by name come first, so that a user set is loaded before anything is set."""
    named = [_Wish(name, value) for name, value in settings.features.items()]
    standard = (wish for wish in _standard(nodes, settings) if wish.name not in settings.features)
    return [*named, *standard]


def _standard(nodes: Any, settings: CameraSettings) -> Iterator[_Wish]:
    def either(name: str) -> str:
        """Older GigE cameras have the same unit under another name."""
        return f"{name}Abs" if nodes.has_node(f"{name}Abs") and not nodes.has_node(name) else name

    yield _Wish("AcquisitionMode", "Continuous", optional=True)
    format_and_size = {
        "PixelFormat": settings.pixel_format,
        "Width": settings.width_px,
        "Height": settings.height_px,
    }
    yield from (_Wish(name, value) for name, value in format_and_size.items() if value is not None)
    if settings.exposure_us is not None:
        yield _Wish("ExposureAuto", "Off", optional=True)
        yield _Wish("ExposureMode", "Timed", optional=True)
        yield _Wish(either("ExposureTime"), settings.exposure_us)
    if settings.gain_db is not None:
        yield _Wish("GainAuto", "Off", optional=True)
        yield _Wish("GainSelector", "All", optional=True)
        yield _Wish(either("Gain"), settings.gain_db)
    yield _Wish("TriggerSelector", "FrameStart", optional=True)
    if settings.trigger != "free_run":
        yield _Wish("TriggerMode", "On")
        yield _Wish("TriggerSource", settings.trigger_source or _TRIGGER_SOURCES[settings.trigger])
        yield _Wish("AcquisitionFrameRateEnable", False, optional=True)  # or it would skip triggers
        return
    yield _Wish("TriggerMode", "Off", optional=True)
    if settings.frame_rate is not None:
        yield _Wish("AcquisitionFrameRateEnable", True, optional=True)
        yield _Wish(either("AcquisitionFrameRate"), settings.frame_rate)


def _has(nodes: Any, wish: _Wish) -> bool:
    if not nodes.has_node(wish.name) or not genapi.is_available(node := nodes.get_node(wish.name)):
        return False
    return not wish.name.endswith("Selector") or wish.value in node.symbolics


def _node(nodes: Any, feature: str) -> Any:
    name, _, selection = feature.removesuffix("]").partition("[")
    if not nodes.has_node(name):
        known = (node.node.name for node in nodes.nodes if node.node.is_feature())
        nearest = difflib.get_close_matches(name, list(known), 1, 0.8)
        hint = f" (did you mean {nearest[0]}?)" if nearest else ""
        raise SettingError(f"the camera has no feature {name}{hint}")
    node = nodes.get_node(name)
    if not isinstance(node, _SETTABLE):
        raise SettingError(f"{name} is not a feature that takes a value")
    if selection:
        if not node.node.selecting_features:
            raise SettingError(f"{name} has no selector, so {feature} means nothing")
        _write(nodes, _Wish(node.node.selecting_features[0].node.name, selection))
    return node


def _typed(node: Any, value: FeatureValue) -> FeatureValue:
    text = str(value)
    if isinstance(node, genapi.IBoolean | genapi.ICommand):
        if text.lower() not in _TRUTH:
            raise ValueError
        return _TRUTH[text.lower()]
    if isinstance(node, genapi.IInteger):
        return int(text.removesuffix(".0"), 0)
    return float(text) if isinstance(node, genapi.IFloat) else text


def _write(nodes: Any, wish: _Wish) -> None:
    node = _node(nodes, wish.name)
    try:
        value = _typed(node, wish.value)
        if isinstance(node, genapi.ICommand):
            if value:
                node.execute()
        elif genapi.is_writable(node) or node.value != value:
            node.value = value
    except _REFUSALS as error:
        raise SettingError(f"{wish.name} = {wish.value} is refused; {_allowed(node)}") from error


def _read_back(nodes: Any, wish: _Wish) -> str | None:
    node = _node(nodes, wish.name)
    if isinstance(node, genapi.ICommand) or node.node.is_selector() or not genapi.is_readable(node):
        return None
    wanted, value = _typed(node, wish.value), node.get_value(False, True)  # not from the cache
    if isinstance(node, genapi.IEnumeration):
        value = node.to_string()
    close = isinstance(wanted, float) and math.isclose(value, wanted, **_FLOAT_TOLERANCE)
    if value != wanted and not close:
        raise SettingError(f"{wish.name} = {wish.value} reads back as {value}; {_allowed(node)}")
    return str(value)


def _allowed(node: Any) -> str:
    if not genapi.is_writable(node):
        return "it cannot be written with the camera's other settings as they are"
    if isinstance(node, genapi.IEnumeration):
        return f"allowed: {', '.join(node.symbolics)}"
    if isinstance(node, genapi.IInteger):
        return f"allowed: {node.min} to {node.max} in steps of {node.inc}"
    if isinstance(node, genapi.IFloat):
        return f"allowed: {node.min:g} to {node.max:g} {node.unit}".rstrip()
    if isinstance(node, genapi.IString):
        return f"allowed: text of up to {node.max_length} characters"
    return "allowed: true, false"
