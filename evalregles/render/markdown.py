"""An outline as Markdown, for a pull request."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from evalregles.render.outline import Cell, Code, Outline, Row, Table, Text, plain_blocks, visible

ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)]")
# Outside code, a forge would turn these into a link, a mention or an emoji.
LINKED = re.compile(r"@|://|www\.|#\d|:\w+:")


def render(outline: Outline) -> Iterator[str]:
    if outline.title:
        yield f"# {_text(outline.title)}\n"
    yield f"## {_prose(outline.headline.text)}\n"
    for text in outline.summary:
        yield f"- {_prose(text.text)}"
    for section in outline.sections:
        if section.blocks:
            yield f"\n### {_text(section.title)}"
            for block in plain_blocks(section.blocks):
                yield from _block(block)
    yield from (f"\n<sub>{_text(line)}</sub>" for line in outline.footer)


def _block(block: Table | Text | Code) -> Iterator[str]:
    if isinstance(block, Text):
        yield "\n" + (f"**{_prose(block.text)}**" if block.tone in ("bad", "title") else _prose(block.text))
    elif isinstance(block, Code):
        fence = _fence(block.text, 3)
        yield "\n".join([f"\n{fence}toml", *map(visible, block.text.split("\n")), fence])
    else:
        if block.title:
            yield f"\n**{_text(block.title)}**"
        kept = [n for n, align in enumerate(block.align) if align != "b"]
        yield "\n" + _row(Row(list(block.headers)), kept)
        yield "|" + "|".join("--:" if block.align[n] == "r" else ":--" for n in kept) + "|"
        for row in block.rows:
            yield from (_row(line, kept) for line in (row, *row.inside))


def _row(row: Row, kept: list[int]) -> str:
    cells = (cell if isinstance(cell, Cell) else Cell(cell) for cell in map(row.cells.__getitem__, kept))
    return "| " + " | ".join(map(_cell, cells)) + " |"


def _cell(cell: Cell) -> str:
    text = _text(cell.text, pipe=r"\|")  # in a table, a pipe ends the cell even inside code
    return f"**{text}**" if cell.tone == "bad" and text else text


def _text(text: str, pipe: str = "|") -> str:
    runs = groupby(visible(text.strip()).split(" "), lambda word: bool(LINKED.search(word)))
    return " ".join(
        _code(" ".join(words)).replace("|", pipe) if is_linked else _inert(" ".join(words))
        for is_linked, words in runs
    )


def _code(text: str) -> str:
    """Between `<code>` tags a forge would still link a URL, and show the backslashes that escape it."""
    fence, padding = _fence(text, 1), " " if "`" in text else ""
    return fence + padding + text + padding + fence


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _inert(text: str) -> str:
    escaped = ACTIVE.sub(r"\\\g<0>", escape(text, quote=False))
    return escaped[1:] if re.match(r"\\[+-]\d", escaped) else escaped


def _prose(text: str) -> str:
    """A sentence of ours, whose backticks mark code."""
    line = ""
    for n, piece in enumerate(re.split("`([^`]+)`", text)):
        if n % 2:
            written = _code(visible(piece))
        else:
            written = (
                " " * piece.startswith(" ") + _text(piece) + " " * (piece.endswith(" ") and piece != " ")
            )
        touches = line.endswith("`") and written.startswith("`")  # two fences would read as one
        line += " " + written if touches else written
    return line
