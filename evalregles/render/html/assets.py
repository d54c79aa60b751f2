"""The page's script and style, each joined from its files."""

import re
from functools import cache
from pathlib import Path

from evalregles.render.outline import Cell, Table

FOLDER = Path(__file__).parent
IMPORT = re.compile(r'^import [^;]+ from "\./([\w-]+\.js)";\n', re.MULTILINE)
PHRASE = re.compile(r'\bt\(\s*"([^"]+)"')
STYLES = ("base", "overview", "rows", "document", "print")
WIDTH_STEP = 4  # rem
SCRIPT_WIDTHS = range(20, 92, 8)  # those of the tables that the script draws


@cache
def script() -> str:
    """Each module after those that it imports, in one scope: no two may declare one name."""
    ordered: dict[str, str] = {}

    def add(name: str) -> None:
        text = (FOLDER / "script" / name).read_text("utf-8")
        for imported in IMPORT.findall(text):
            if imported not in ordered:
                add(imported)
        ordered[name] = re.sub(r"^export ", "", IMPORT.sub("", text), flags=re.MULTILINE)

    add("main.js")
    return "\n".join(ordered.values())


def phrases() -> list[str]:
    """The templates that the script words."""
    return PHRASE.findall(script())


def style(widths: set[int]) -> str:
    """A table that is wider than its room shows each row as a block, so that no figure is cut."""
    stacked = _style("stacked")
    queries = (f"@container (width < {n}rem) {{ .needs-{n} {{\n{stacked}}} }}\n" for n in sorted(widths))
    return "".join([*map(_style, STYLES), *queries])


def width_of(table: Table) -> int:
    """What it needs, in rem. Names and values wrap; figures do not."""
    rows = [line for row in table.rows for line in (row, *row.inside)]
    width = 0.0
    for number, (header, align) in enumerate(zip(table.headers, table.align)):
        texts = (cell.text if isinstance(cell := row.cells[number], Cell) else cell for row in rows)
        longest = max([0, *map(len, texts), *(min(len(word), 12) for word in header.split())])
        width += 1.1 + (4 if align == "b" else 0.55 * min(longest, 30 if align == "r" else 16))
    return WIDTH_STEP * (int(width / WIDTH_STEP) + 1)


@cache
def _style(name: str) -> str:
    return (FOLDER / "style" / f"{name}.css").read_text("utf-8")
