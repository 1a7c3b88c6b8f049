"""Files, against other libraries' writers and readers."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

import onepass as op


def saved(image: Image.Image, format: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def tiff(array: np.ndarray, **options: object) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "u4", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "options",
    [{"rowsperstrip": 7}, {"tile": (16, 32), "compression": "zlib"}, {"byteorder": ">", "bigtiff": True}],
    ids=["strips", "tiles", "big"],
)
def test_tiff(photo: np.ndarray, dtype: str, options: dict) -> None:
    image = photo.astype(dtype)
    assert_array_equal(op.read(tiff(image, photometric="rgb", **options)), image, strict=True)
    planes = tiff(image.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", **options)
    assert_array_equal(op.read(planes), image, strict=True)
    assert_array_equal(tifffile.imread(io.BytesIO(op.encode(image, "tiff"))), image, strict=True)


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("P", "TIFF", {}),
        ("1", "TIFF", {"compression": "group4"}),
        ("RGB", "TIFF", {"compression": "tiff_lzw"}),
        ("RGB", "TIFF", {"compression": "jpeg"}),
        ("RGBA", "TIFF", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("CMYK", "JPEG", {}),
        ("P", "PNG", {}),
    ],
)
def test_pillows_files(photo: np.ndarray, mode: str, format: str, options: dict) -> None:
    file = saved(Image.fromarray(photo).convert(mode), format, **options)
    assert_array_equal(op.read(file), Image.open(io.BytesIO(file)).convert({"1": "L", "RGBA": "RGBA"}.get(mode, "RGB")))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("mode", "format"), [("RGB", "TIFF"), ("P", "TIFF"), ("RGB", "PNG")])
def test_orientation(photo: np.ndarray, orientation: int, mode: str, format: str) -> None:
    image = Image.fromarray(photo).convert(mode)
    image.getexif()[0x0112] = orientation
    assert_array_equal(
        op.read(saved(image, format, exif=image.getexif())), ImageOps.exif_transpose(image).convert("RGB")
    )


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_turns_while_it_is_decoded(photo: np.ndarray, orientation: int) -> None:
    image = Image.fromarray(photo).resize((67, 150))
    image.getexif()[0x0112] = orientation
    file = saved(image, "JPEG", exif=image.getexif())
    assert_array_equal(op.read(file), ImageOps.exif_transpose(Image.open(io.BytesIO(file))))


def test_pages_are_a_batch(photo: np.ndarray) -> None:
    pages = photo.transpose(2, 0, 1)
    assert_array_equal(op.read(tiff(pages, photometric="minisblack")), pages[..., None])


@pytest.mark.parametrize("options", [{}, {"tile": (16, 16)}, {"compression": "zlib"}])
def test_a_cut_tiff_is_refused(photo: np.ndarray, options: dict) -> None:
    file = tiff(photo, **options)
    for length in (6, 40, len(file) // 2, len(file) - 9):
        with pytest.raises(op.Error, match="bad TIFF"):
            op.read(file[:length])


def test_a_png_cut_after_its_pixels_is_refused(photo: np.ndarray) -> None:
    file = saved(Image.fromarray(photo), "PNG")
    assert_array_equal(op.read(file + b"anything"), photo)
    with pytest.raises(op.Error, match="ends too soon"):
        op.read(file[:-12])


def test_a_tiffs_premultiplied_colours_are_divided() -> None:
    file = tiff(np.uint8([[[20, 51, 0, 51], [9, 8, 7, 255]]]), photometric="rgb", extrasamples=["assocalpha"])
    assert op.read(file).tolist() == [[[100, 255, 0, 51], [9, 8, 7, 255]]]


def test_a_tiff_is_refused_rather_than_read_in_part(photo: np.ndarray) -> None:
    with pytest.raises(op.Error, match="alpha"):
        op.read(saved(Image.fromarray(photo).convert("PA"), "TIFF"))
    stack = photo.transpose(2, 0, 1)
    assert op.read(tiff(stack, imagej=True)).shape == (3, 45, 64, 1)
    assert op.read(tiff(stack[0], imagej=True)).shape == (45, 64)
    with pytest.raises(op.Error, match="ImageJ"):
        op.read(tiff(stack, imagej=True, truncate=True))


def test_huge_claims_are_refused_before_allocating(photo: np.ndarray) -> None:
    for tags, side in (((256, 257), 1 << 16), ((322, 323), 1 << 14)):
        file = bytearray(tiff(photo[:16, :16], tile=(16, 16)))
        page = tifffile.TiffFile(io.BytesIO(file)).pages[0]
        for tag in tags:
            struct.pack_into("<I", file, page.tags[tag].valueoffset, side)
        with pytest.raises(op.Error, match="over the limit|bad TIFF"):
            op.read(file)


@pytest.mark.parametrize("dtype", [">f4", "<c8", ">c16"])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy(dtype: str, version: tuple[int, int], tmp_path: Path) -> None:
    array = np.asfortranarray(np.arange(24).reshape(2, 4, 3) * (1 if "f" in dtype else 1 - 2j), dtype)
    with open(tmp_path / "in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    op.write(tmp_path / "out.npy", op.read(tmp_path / "in.npy"))
    assert_array_equal(np.load(tmp_path / "out.npy"), array)


def test_open_files_pillow_images_and_raw_frames(photo: np.ndarray) -> None:
    assert_array_equal(op.read(io.BytesIO(op.encode(Image.fromarray(photo), "png"))), photo)
    assert len(op.encode(photo, "jpg", quality=20)) < len(op.encode(photo, "jpg"))
    frames = op.read_frames(io.BytesIO(photo.tobytes() + b"abc"), "rgb24", 64, 45)
    assert_array_equal(next(frames), photo)
    with pytest.raises(op.Error, match="ends 3 bytes into"):
        next(frames)
