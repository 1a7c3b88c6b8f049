"""Thumbnails a folder of photos with the `onepass` command and with an OpenCV script, on the same number of threads."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2

WIDTH, HEIGHT = 256, 170
STEPS = f"resize width={WIDTH} height={HEIGHT} interpolation=area"


def with_opencv(photos: Path, output: Path, threads: int, flags: int) -> None:
    def thumbnail(path: Path) -> None:
        image = cv2.imread(str(path), flags)
        assert image is not None, path
        cv2.imwrite(str(output / path.name), cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))

    cv2.setNumThreads(1)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(thumbnail, photos.iterdir()))


def with_onepass(photos: Path, output: Path, threads: int, *options: str) -> str:
    """Gives the peak of its memory."""
    command = [sys.executable, "-m", "onepass", "run", STEPS, str(photos), "-o", str(output), "-q", f"-j{threads}"]
    peak = "0"
    with subprocess.Popen([*command, *options]) as process:
        # The system's own total for a child would count this process's memory at the fork.
        while process.poll() is None:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = next((line.split()[1] for line in lines if line.startswith("VmHWM")), peak)
            time.sleep(0.005)
    if process.returncode != 0:
        raise SystemExit(process.returncode)
    return f"{int(peak) // 1024} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="a folder of JPEGs, which are repeated to make up the count")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--gpu", action="store_true", help="also time --nvjpeg")
    options = parser.parse_args()
    samples = sorted(options.samples.glob("*.jpg"))
    with tempfile.TemporaryDirectory() as folder:
        photos, output = Path(folder, "photos"), Path(folder, "output")
        photos.mkdir()
        for k in range(options.count):
            shutil.copy(samples[k % len(samples)], photos / f"{k}.jpg")
        job = photos, output, options.threads
        runs: dict[str, Callable[[], str | None]] = {
            "OpenCV": lambda: with_opencv(*job, cv2.IMREAD_COLOR),
            "onepass": lambda: with_onepass(*job, "--device=cpu"),
            "OpenCV, decoding at 1/4": lambda: with_opencv(*job, cv2.IMREAD_REDUCED_COLOR_4),
            "onepass --draft": lambda: with_onepass(*job, "--device=cpu", f"--draft={WIDTH}x{HEIGHT}"),
        }
        if options.gpu:
            runs["onepass --nvjpeg"] = lambda: with_onepass(*job, "--nvjpeg")
            runs["onepass --nvjpeg --trusted"] = lambda: with_onepass(*job, "--nvjpeg", "--trusted")
        for name, run in runs.items():
            output.mkdir()
            start = time.perf_counter()
            memory = run()
            print(f"{name:<28} {time.perf_counter() - start:6.2f} s  {memory or ''}", flush=True)
            assert len(list(output.iterdir())) == options.count
            shutil.rmtree(output)


if __name__ == "__main__":
    main()
