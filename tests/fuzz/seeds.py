"""Writes the fuzzers' first inputs: onepass ops --json | seeds.py FOLDER."""

import json
import sys
from pathlib import Path

folder = Path(sys.argv[1])
FORMULA = '"t = a[0] ** 2 + -b / 3.5e1; min(t, x) * (y >= pi || !t), clamp(sqrt(a), 0, width)"'
VALUES = {"expression": FORMULA, "matrix": "[[1,0,2],[0,1,3],[0,0,1]]", "kernel": "[[1,2],[3,4]]", "b": "@b", "high": 9}
VALUES |= dict.fromkeys(["other", "by", "template", "second", "background", "boxes", "cube", "table"], "@other")

for index, step in enumerate(json.load(sys.stdin)):
    words = []
    for argument in step["arguments"]:
        name = argument["name"]
        usual = argument["choices"][0] if "choices" in argument else VALUES.get(name, 3)
        words.append(f"{name}={argument.get('default', usual) if name != 'b' else usual}")
    Path(folder, "text", step["name"]).write_bytes(bytes([index]) + " ".join(words).encode())
Path(folder, "text", "chain").write_bytes(b"\0background=@other | gray | box size=[3, 5]")
Path(folder, "formula", "first").write_text(json.loads(FORMULA))

for index, (code, shape) in enumerate([("|u1", "5,"), (">f4", "2, 3"), ("<c8", "1, 2, 2"), ("<i2", "2, 1, 2, 3")]):
    header = f"{{'descr': '{code}', 'fortran_order': {index % 2 == 1}, 'shape': ({shape}), }}\n".encode()
    version = index % 3 + 1
    start = b"\x93NUMPY" + bytes([version, 0]) + len(header).to_bytes(2 if version == 1 else 4, "little")
    Path(folder, "npy", str(index)).write_bytes(start + header + bytes(range(64)))
