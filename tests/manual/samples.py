"""Finds the manual's code samples. As a script, it writes those in C++ as one program that runs a given page."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Sample(NamedTuple):
    line: int
    code: str


def samples(page: Path, language: str) -> list[Sample]:
    text = page.read_text()
    blocks = re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [Sample(text.count("\n", 0, block.start(1)) + 1, block[1]) for block in blocks]


def cpp_program() -> str:
    """Each sample's scope lies inside that of the one before it. One that opens a namespace stands outside them."""
    files, branches = ['#include "given.hpp"'], []
    for page in PAGES:
        scopes = []
        for line, code in samples(page, "cpp"):
            code = f'\n#line {line} "{page}"\n{code}'
            if re.search(r"^namespace \S+ \{", code, re.MULTILINE):
                files.append(code)
            else:
                scopes.append(f"[&]() -> Task {{{code}}}().finished.get();" if "co_await" in code else code)
        body = "".join("{" + scope for scope in scopes) + "stream.device().wait();" + "}" * len(scopes)
        branches.append(f'if (page == "{page.stem}") {{{body}}}')
    return "\n".join([*files, "void Given::run(std::string_view page) {", *branches, "}\n"])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(cpp_program())
