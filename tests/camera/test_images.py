import io
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from camera.images import ImageError, list_images, read_image

COLOUR = cv2.resize(np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8), (160, 120))
GREY = COLOUR[..., 1]


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


@pytest.mark.parametrize(
    ("name", "pixels", "expected"),
    [
        ("脏点 é.PNG", COLOUR, COLOUR),
        ("a.bmp", COLOUR, COLOUR),
        ("a.TIFF", COLOUR, COLOUR),
        ("a.JPG", COLOUR, COLOUR),
        ("grey.jpg", GREY, GREY[..., None]),
        ("grey.png", GREY, GREY[..., None]),
        ("grey16.png", GREY.astype(np.uint16) * 257, GREY[..., None]),
        ("grey16.tif", GREY.astype(np.uint16) * 257, GREY[..., None]),
        ("colour16.png", COLOUR.astype(np.uint16) * 257, COLOUR),
        ("colour16.tif", COLOUR.astype(np.uint16) * 257, COLOUR),
        ("alpha.png", np.dstack([COLOUR, GREY]), COLOUR),
        ("alpha.tif", np.dstack([COLOUR, GREY]), COLOUR),
    ],
)
def test_every_kind_of_file_reads_as_8_bit_bgr(tmp_path, name, pixels, expected):
    file = tmp_path / name
    file.write_bytes(encoded(file.suffix, pixels))
    image = read_image(file)
    assert (image.shape, image.dtype) == ((120, 160, 3), np.uint8)
    assert np.abs(image.astype(int) - expected).mean() <= (2 if "jpg" in name.lower() else 0)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_as_viewers_and_labelling_tools_turn_it(tmp_path, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(COLOUR).save(tmp_path / "a.jpg", exif=exif)
    with PIL.Image.open(tmp_path / "a.jpg") as saved:
        upright = np.array(PIL.ImageOps.exif_transpose(saved))[..., ::-1]
    assert np.abs(read_image(tmp_path / "a.jpg").astype(int) - upright).mean() < 2


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_truncated_file_is_refused(tmp_path, suffix, kept):
    data = encoded(suffix, COLOUR)
    (tmp_path / "cut").write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(ImageError, match=r"truncated|not a JPEG"):
        read_image(tmp_path / "cut")


def png_that_claims(width, height):
    data = encoded(".png", GREY)
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def two_page_tiff():
    file, page = io.BytesIO(), PIL.Image.fromarray(GREY)
    page.save(file, "TIFF", save_all=True, append_images=[page])
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"not an image", "not a JPEG"),
        (encoded(".jpg", COLOUR)[:1500] + b"\xff\xd9", "truncated or damaged"),
        (png_that_claims(12_000, 9_000), "100 megapixels"),
        (png_that_claims(60_000, 60_000), "100 megapixels"),
        (encoded(".png", GREY.astype(np.uint16) * 16), "only 12 of its 16 bits"),
        (two_page_tiff(), "several images"),
        (encoded(".tif", GREY.astype(np.float32)), "32-bit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(ImageError, match=cause):
        read_image(tmp_path / "a.jpg")


def test_published_damaged_jpegs_are_refused(real_data):
    files = list_images(real_data / "wild-annotations" / "corrupt-jpeg")
    assert len(files) == 2
    for file in files:
        with pytest.raises(ImageError, match="damaged"):
            read_image(file)


def test_a_folder_lists_its_images_in_name_order(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.JPG", "sub/c.tif", "a.png", "notes.txt", "._a.png"):
        (tmp_path / name).touch()
    assert [file.name for file in list_images(tmp_path)] == ["a.png", "b.JPG", "c.tif"]


def test_linked_folders_are_followed_once(tmp_path):
    for name in ("frames/a.png", "elsewhere/b.png"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    (tmp_path / "frames/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "frames")
    assert [file.name for file in list_images(tmp_path / "frames")] == ["a.png", "b.png"]


def test_a_folder_that_cannot_be_listed_is_an_error(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr("os.scandir", refuse)
    with pytest.raises(ImageError, match="cannot be read: Permission denied"):
        list_images(tmp_path)
