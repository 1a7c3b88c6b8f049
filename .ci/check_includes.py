"""Checks that includes point one way between the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What each layer may include, besides itself and all that those may.
BELOW: dict[str, set[str]] = {
    "base": set(),
    "algorithms": set(),
    "ir": {"base"},
    "device": {"base"},
    "graph": {"ir", "device"},
    "ops": {"graph", "algorithms"},
    "plan": {"graph"},
    "cpu": {"plan", "algorithms"},
    "cuda": {"plan", "algorithms"},
    "runtime": {"cpu", "cuda"},
    "io": {"base"},
}
OUTSIDE = ("include", "cli", "bench", "examples")


def allowed(layer: str) -> set[str]:
    return {layer}.union(*(allowed(lower) for lower in BELOW[layer]))


def faults_in(path: Path) -> Iterator[str]:
    top, layer = path.relative_to(ROOT).parts[:2]
    for header in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE):
        folder = header.split("/")[0]
        if top != "src":
            wrong = folder in BELOW or (top == "include" and header.startswith("cu"))
        elif header.startswith("onepass/steps/") or header == "onepass/onepass.hpp":
            wrong = layer != "ops"
        else:
            wrong = folder == ".." or (folder in BELOW and folder not in allowed(layer))
        if wrong:
            yield f"{path.relative_to(ROOT)} may not include {header}"


def main() -> int:
    paths = [path for top in ("src", *OUTSIDE) for path in (ROOT / top).rglob("*.[ch]pp")]
    faults = [fault for path in sorted(paths) for fault in faults_in(path)]
    print("\n".join(faults) or f"Includes point one way in {len(paths)} files.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
