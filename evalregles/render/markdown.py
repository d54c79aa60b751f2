"""An outline as Markdown, for a pull request."""

import re
from collections.abc import Iterator
from html import escape

from evalregles.render.outline import Block, Cell, Code, Outline, Row, Table, Text, visible

ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)]")
# Outside code, a forge would turn these into a link, a mention or an emoji.
LINKED = re.compile(r"\S*(?:@|://|www\.|#\d|:\w+:)\S*")


def render(outline: Outline) -> Iterator[str]:
    if outline.title:
        yield f"# {_text(outline.title)}\n"
    yield f"## {_prose(outline.headline.text)}\n"
    for text in outline.summary:
        yield f"- {_prose(text.text)}"
    for section in outline.sections:
        if section.blocks:
            yield f"\n### {_text(section.title)}"
            for block in section.blocks:
                yield from _block(block)
    yield from (f"\n<sub>{_text(line)}</sub>" for line in outline.footer)


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, Text):
        yield "\n" + (f"**{_prose(block.text)}**" if block.tone in ("bad", "title") else _prose(block.text))
    elif isinstance(block, Code):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        yield "\n".join([f"\n{fence}toml", *map(visible, block.text.split("\n")), fence])
    elif isinstance(block, Table):
        kept = [n for n, align in enumerate(block.align) if align != "b"]
        yield "\n" + _row(Row(list(block.headers)), kept)
        yield "|" + "|".join("--:" if block.align[n] == "r" else ":--" for n in kept) + "|"
        for row in block.rows:
            yield from (_row(own, kept) for own in (row, *(row.inside if row.link else ())))


def _row(row: Row, kept: list[int]) -> str:
    cells = (cell if isinstance(cell, Cell) else Cell(cell) for cell in map(row.cells.__getitem__, kept))
    texts = (f"**{_text(c.text)}**" if c.tone == "bad" and c.text.strip() else _text(c.text) for c in cells)
    return "| " + " | ".join(texts) + " |"


def _text(text: str) -> str:
    inert = _inert(text.strip())
    return " ".join(
        f"<code>{word}</code>" if LINKED.fullmatch(word[:300]) else word for word in inert.split(" ")
    )


def _inert(text: str) -> str:
    escaped = ACTIVE.sub(r"\\\g<0>", escape(visible(text), quote=False))
    return escaped[1:] if re.match(r"\\[+-]\d", escaped) else escaped


def _prose(text: str) -> str:
    """A sentence of ours, whose backticks mark code."""
    pieces = re.split("`([^`]+)`", text)
    return "".join(
        f"<code>{_inert(piece)}</code>"
        if n % 2
        else " " * piece.startswith(" ") + _text(piece) + " " * (piece.endswith(" ") and piece != " ")
        for n, piece in enumerate(pieces)
    )
