"""Buffers are packed here bit by bit, as the PFNC and GigE Vision layouts describe them."""

import re

import numpy as np
import pytest
from harvesters.util import pfnc

from camera.faults import SettingError
from camera.pixels import PixelFormat, RawImage
from tests.camera.packing import FORMATS, colour_bars, pack


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("width", [32, 34])
@pytest.mark.parametrize("name", FORMATS)
def test_known_colours_come_out_of_every_format(name, width, padding):
    bars = colour_bars(width, 24, grey=name.startswith("Mono"))
    data = np.frombuffer(pack(bars, name, padding), np.uint8)
    raw = RawImage(data, name, (width, 24), padding)
    assert raw.size == len(data) - padding
    decoded = raw.decode()
    assert decoded.flags.c_contiguous
    inside = np.s_[3::8, 3::8] if name.startswith("Bayer") else np.s_[:]
    assert np.array_equal(decoded[inside], bars[inside])


@pytest.mark.parametrize("name", ["Mono10p", "Mono12p", "Mono10Packed", "Mono12Packed"])
def test_packed_samples_agree_with_harvesters(name):
    data = np.random.default_rng(0).integers(0, 256, PixelFormat.named(name).size(48), np.uint8)
    samples = pfnc.Dictionary.get_proxy(name).expand(data) >> int(re.search(r"\d+", name)[0]) - 8
    assert RawImage(data, name, (12, 4)).decode()[..., 0].ravel().tolist() == samples.tolist()


def test_the_formats_are_real_ones():
    assert set(FORMATS) <= set(pfnc.dict_by_names)


@pytest.mark.parametrize("name", ["Mono8s", "YUV422_8", "RGB8_Planar", "Mono14p", "0x8000"])
def test_another_format_is_refused_by_name(name):
    with pytest.raises(SettingError, match=name):
        PixelFormat.named(name)
