"""Draws the rows of `onepass-bench --json` as bars beside NPP and the memory floor."""

import argparse
import json
from pathlib import Path

from matplotlib import pyplot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="the benchmark's JSON")
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    rows = json.loads(options.rows.read_text())[::-1]
    names = [row["name"] for row in rows]
    figure, axes = pyplot.subplots(figsize=(8, 1 + 0.22 * len(rows)), layout="constrained")
    for key, label, colour in (("npp_us", "NPP", "#c8c8c8"), ("us", "onepass", "#1f6fb4")):
        axes.barh(names, [row[key] / row["floor_us"] for row in rows], color=colour, label=label)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlim=(0.7, None), xlabel="time, in multiples of the memory floor")
    axes.margins(y=0.01)
    axes.legend()
    figure.savefig(options.picture, dpi=90)


if __name__ == "__main__":
    main()
