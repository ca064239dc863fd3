"""Real GenApi node maps, for the standard features that the simulated producers lack."""

import pytest
from genicam import genapi

from camera.faults import SettingError
from camera.gentl.features import configure
from camera.settings import CameraSettings

HEAD = """<RegisterDescription ModelName="M" VendorName="V" StandardNameSpace="None"
 SchemaMajorVersion="1" SchemaMinorVersion="1" SchemaSubMinorVersion="0" MajorVersion="1"
 MinorVersion="0" SubMinorVersion="0" ProductGuid="11111111-1111-1111-1111-111111111111"
 VersionGuid="11111111-1111-1111-1111-111111111112"
 xmlns="http://www.genicam.org/GenApi/Version_1_1">"""
RED_AND_THE_REST = '<ValueIndexed Index="0">1</ValueIndexed><ValueDefault>1</ValueDefault>'


def choice(name, *entries, selects=None):
    listed = (
        f'<EnumEntry Name="{e}"><Value>{i}</Value></EnumEntry>' for i, e in enumerate(entries)
    )
    selected = f"<pSelected>{selects}</pSelected>" if selects else ""
    return f'<Enumeration Name="{name}">{"".join(listed)}<Value>0</Value>{selected}</Enumeration>'


def number(name, low, high, unit):
    limits = f"<Min>{low}</Min><Max>{high}</Max><Unit>{unit}</Unit>"
    return f'<Float Name="{name}"><Value>{low}</Value>{limits}</Float>'


def camera(suffix=""):
    features = {
        "ExposureAuto": choice("ExposureAuto", "Continuous", "Off"),
        f"ExposureTime{suffix}": number(f"ExposureTime{suffix}", 20, 10000, "us"),
        "Gain": number("Gain", 0, 24, "dB"),
        "TriggerSelector": choice("TriggerSelector", "Burst", "FrameStart", selects="TriggerMode"),
        "TriggerMode": choice("TriggerMode", "On", "Off"),
        "TriggerSource": choice("TriggerSource", "Software", "Line1", "Line3", "Encoder0"),
        "AcquisitionFrameRate": number("AcquisitionFrameRate", 1, 60, "Hz"),
        "Side": choice("Side", "Red", "Blue", selects="Ratio"),
    }
    for kind, name, body in [
        ("Boolean", "AcquisitionFrameRateEnable", "<Value>0</Value>"),
        ("Integer", "Width", "<Value>2560</Value><Min>8</Min><Max>2560</Max>"),
        ("Integer", "Breadth", "<pValue>Width</pValue>"),
        ("Integer", "OffsetX", "<Value>0</Value><Min>0</Min><pMax>Room</pMax>"),
        ("IntSwissKnife", "Room", '<pVariable Name="W">Width</pVariable><Formula>2560-W</Formula>'),
        ("Float", "Ratio", f"<pIndex>Side</pIndex>{RED_AND_THE_REST}"),
    ]:
        features[name] = f'<{kind} Name="{name}">{body}</{kind}>'
    root = "".join(f"<pFeature>{name}</pFeature>" for name in features)
    nodes = genapi.NodeMap()
    body = f'<Category Name="Root">{root}</Category>{"".join(features.values())}'
    nodes.load_xml_from_string(f"{HEAD}{body}</RegisterDescription>")
    return nodes


@pytest.mark.parametrize("suffix", ["", "Abs"])
def test_exposure_gain_and_rate_are_set_and_automatic_exposure_is_turned_off(suffix):
    nodes = camera(suffix)
    reported = configure(nodes, CameraSettings(exposure_us=150, gain_db=3, frame_rate=12.5))
    assert reported == {
        "ExposureAuto": "Off",
        f"ExposureTime{suffix}": "150.0",
        "Gain": "3.0",
        "TriggerMode": "Off",
        "AcquisitionFrameRateEnable": "True",
        "AcquisitionFrameRate": "12.5",
    }
    assert nodes.get_node(f"ExposureTime{suffix}").value == 150


@pytest.mark.parametrize(
    ("settings", "source"),
    [
        ({"trigger": "software"}, "Software"),
        ({"trigger": "line"}, "Line1"),
        ({"trigger": "line", "trigger_source": "Line3"}, "Line3"),
        ({"trigger": "encoder"}, "Encoder0"),
    ],
)
def test_triggers(settings, source):
    nodes = camera()
    nodes.TriggerMode.value = "Off"
    configure(nodes, CameraSettings(**settings))
    chosen = (nodes.TriggerSelector.value, nodes.TriggerMode.value, nodes.TriggerSource.value)
    assert chosen == ("FrameStart", "On", source)


def test_features_by_name_with_selectors_and_in_whatever_order_they_depend():
    features = {"OffsetX": "0x100", "Ratio[Red]": 1.5, "Ratio[Blue]": "2"}
    reported = configure(camera(), CameraSettings(width_px=2000, features=features))
    assert [reported[name] for name in (*features, "Width")] == ["256", "1.5", "2.0", "2000"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exposure_us": 5}, "ExposureTime = 5.0 is refused; allowed: 20 to 10000 us"),
        ({"gain_db": 30}, "allowed: 0 to 24 dB"),
        ({"trigger": "line", "trigger_source": "Line9"}, "allowed: Software, Line1, Line3"),
        ({"features": {"Width": "wide"}}, "allowed: 8 to 2560"),
        ({"features": {"Width": 10**30}}, "allowed: 8 to 2560"),
        ({"features": {"AcquisitionFrameRateEnable": 7}}, "allowed: true, false"),
        ({"features": {"Room": 3}}, "cannot be written"),
        ({"features": {"Widht": 3}}, r"no feature Widht \(did you mean Width\?\)"),
        ({"features": {"Root": 3}}, "not a feature that takes a value"),
        ({"features": {"Gain[Red]": 3}}, "no selector"),
        ({"features": {"Breadth": 640}, "width_px": 800}, "Breadth = 640 reads back as 800"),
    ],
)
def test_a_refused_value_is_an_error_that_says_what_is_allowed(settings, message):
    with pytest.raises(SettingError, match=message):
        configure(camera(), CameraSettings(**settings))
