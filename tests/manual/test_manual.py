"""Runs the manual's samples, each page in a folder of its own, and follows its links."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import PAGES, ROOT, samples

import onepass as op

PICTURES = ROOT / "docs/pictures"
# The samples need ffmpeg only as a source of one frame, and as a sink.
SHELL = """set -eo pipefail
ffmpeg() { if [[ $2 == *.mp4 ]]; then head -c $((1920 * 1080 * 3)) /dev/zero; else cat > /dev/null; fi; }
"""


def pages_with(*languages):
    pages = [page for page in PAGES if any(samples(page, language) for language in languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo = op.read(PICTURES / "parts.png").numpy()
    Path("photos").mkdir()
    Path("build").symlink_to(Path(shutil.which("onepass")).parent)
    for name in ("parts.png", "street.jpg", "photos/first.jpg"):
        op.write(name, photo)
    return photo


@pages_with("cpp")
def test_cpp(page):
    subprocess.run(["onepass-manual", page.stem], check=True)
    for name in re.findall(r"\(pictures/(.+?)\)", page.read_text()):
        fresh = np.array_equal(op.read(name).numpy(), op.read(PICTURES / name).numpy())
        assert fresh, f"in docs/pictures, run: onepass-manual {page.stem}"


@pages_with("python")
def test_python(page, photo, monkeypatch):
    import dask.array

    # They need PyTorch only for its from_dlpack.
    monkeypatch.setitem(sys.modules, "torch", np)
    names = {"op": op, "frame": photo, "reference": photo[::-1], "frames": np.stack([photo, photo])}
    names |= {"mean": [124, 116, 104], "stddev": 58, "thumbnail": op.letterbox(64, 64), "paths": ["street.jpg"]}
    names["slide"] = dask.array.from_array(photo, chunks=(100, 100, 3))
    names["stack"] = dask.array.from_array(names["frames"])
    for line, code in samples(page, "python"):
        exec(compile("\n" * (line - 1) + code, page, "exec"), names)


@pages_with("sh", "console")
def test_commands(page):
    for _, code in samples(page, "sh"):
        for command in re.split(r"(?<![|\\])\n", code):
            if re.search(r"^\s*(build/)?onepass ", command, re.MULTILINE):
                subprocess.run(["bash", "-c", SHELL + command], check=True)
    for _, code in samples(page, "console"):
        for command, output in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", code, re.MULTILINE):
            assert subprocess.getoutput(command) == output.rstrip("\n")


def test_links():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
