"""Writes a function for each step's descriptor: generate_steps.py ONEPASS FOLDER."""

import json
import keyword
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

HEAD = '''"""The steps. This file is written from their descriptors when the package is built."""

from __future__ import annotations

from typing import Literal

from onepass import _core
from onepass._core import Chain
from onepass._support import ElementType, Operand
'''


def identifier(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def is_flag(argument: dict[str, Any]) -> bool:
    return argument.get("choices") == ["false", "true"]


def annotation(argument: dict[str, Any]) -> str:
    if is_flag(argument):
        return "bool"
    if "choices" in argument:
        words = f"Literal{argument['choices']}"
        return f"{words} | ElementType" if "f32" in argument["choices"] else words
    return "str" if argument.get("text") else "Operand"


def declaration(argument: dict[str, Any]) -> str:
    declared = f"{identifier(argument['name'])}: {annotation(argument)}"
    default = argument.get("default")
    if default is None:
        return declared
    if "choices" in argument and default in argument["choices"]:
        return f"{declared} = {default == 'true' if is_flag(argument) else default!r}"
    try:
        return f"{declared} = {json.loads(default)!r}"
    except ValueError:  # such as auto or inf, which None stands for
        return f"{declared} | None = None"


def docstring(step: dict[str, Any]) -> str:
    lines = [*textwrap.wrap(step["summary"], 110, break_on_hyphens=False), ""]
    if step["arguments"]:
        lines.append("Args:")
    for argument in step["arguments"]:
        default = f" (default: {argument['default']})" if "default" in argument else ""
        lines.append(f"    {identifier(argument['name'])}: {argument['summary']}{default}")
    if step["npp"]:
        lines += ["", *textwrap.wrap(f"Replaces {', '.join(step['npp'])}.", 110)]
    text = "\n".join(lines).strip().replace("\\", "\\\\").replace('"', '\\"')
    return textwrap.indent(f'"""{text}\n"""', "    ")


def function(step: dict[str, Any], stub: bool) -> str:
    required = [declaration(each) for each in step["arguments"] if "default" not in each]
    optional = [declaration(each) for each in step["arguments"] if "default" in each]
    parameters = ", ".join(required + ["*"] * bool(optional) + optional)
    values = ", ".join(f"{each['name']!r}: {identifier(each['name'])}" for each in step["arguments"])
    body = "" if stub else f"    return _core.step({step['name']!r}, {{{values}}})\n"
    return f"def {identifier(step['name'])}({parameters}) -> Chain:\n{docstring(step)}\n{body}"


def main(program: str, folder: str) -> None:
    steps = json.loads(subprocess.run([program, "ops", "--json"], check=True, capture_output=True).stdout)
    names = f"__all__ = {[identifier(step['name']) for step in steps]}\n"
    for file, stub in (("steps.py", False), ("steps.pyi", True)):
        text = "\n\n".join([HEAD, names, *(function(step, stub) for step in steps)])
        Path(folder, file).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
