"""An outline as text: coloured on a terminal, plain elsewhere."""

import textwrap
from collections.abc import Iterable, Iterator
from unicodedata import combining, east_asian_width

from evalregles.render.outline import Bar, Cell, Code, Outline, Row, Table, Text, plain_blocks, visible

STYLES = {"good": "32", "weak": "33", "bad": "1;31", "quiet": "2", "title": "1"}
BAR_WIDTH = 12
PIPED_WIDTH = 160
NARROWEST = 12
INDENT = "  "


def render(outline: Outline, colour: bool, is_terminal: bool) -> Iterator[str]:
    writer = Writer(colour, is_terminal or colour)
    if outline.title:
        yield from writer.paragraph(Text(outline.title), "", "title")
    yield from writer.paragraph(outline.headline, "", "title")
    for text in outline.summary:
        yield from writer.paragraph(text, "")
    for section in outline.sections:
        if section.blocks:
            yield "\n" + writer.styled(visible(section.title), "title")
            yield from writer.blocks(plain_blocks(section.blocks))
    if outline.footer:
        yield ""
        for line in outline.footer:
            yield from writer.paragraph(Text(line, "quiet"), "")
        if writer.is_terminal:  # the headline has scrolled away by now
            yield from writer.paragraph(outline.headline, "", "title")


class Writer:
    def __init__(self, colour: bool, is_terminal: bool) -> None:
        self.colour, self.is_terminal, self.width = colour, is_terminal, PIPED_WIDTH
        if is_terminal:
            from shutil import get_terminal_size

            self.width = max(60, min(get_terminal_size().columns, 140))

    def styled(self, text: str, tone: str) -> str:
        return f"\x1b[{STYLES[tone]}m{text}\x1b[0m" if self.colour and tone and text.strip() else text

    def paragraph(self, text: Text, indent: str, tone: str = "") -> Iterator[str]:
        # Piped text keeps each sentence on one line, for grep.
        words = visible(text.text)
        lines = (
            textwrap.wrap(words, self.width - len(indent), break_on_hyphens=False)
            if self.is_terminal
            else [words]
        )
        return (indent + self.styled(line, text.tone or tone) for line in lines)

    def blocks(self, blocks: Iterable[Table | Text | Code]) -> Iterator[str]:
        previous = None
        for block in blocks:
            if previous in (Table, Code) or (previous and isinstance(block, Table) and block.title):
                yield ""
            previous = type(block)
            if isinstance(block, Text):
                yield from self.paragraph(block, INDENT)
            elif isinstance(block, Code):
                yield from (2 * INDENT + visible(line) for line in block.text.split("\n"))
            else:
                yield from self.paragraph(Text(block.title), INDENT, "title") if block.title else ()
                yield from self.table(block)

    def table(self, table: Table) -> Iterator[str]:
        rows = [[Cell(header, "quiet") for header in table.headers]]
        for row in table.rows:
            rows.append(self._cells(row))
            rows += [self._cells(inner, INDENT) for inner in row.inside]
        widths = [max(_width(row[n].text) for row in rows) for n in range(len(table.headers))]
        self._fit(widths, table)
        for cells in rows:
            columns = [
                (_wrap(cell.text, width), cell.tone, width, align)
                for cell, width, align in zip(cells, widths, table.align)
                if width
            ]
            for number in range(max(len(lines) for lines, *_ in columns)):
                parts = (
                    self._padded("".join(lines[number : number + 1]), tone, width, align)
                    for lines, tone, width, align in columns
                )
                yield (INDENT + "  ".join(parts)).rstrip()

    def _cells(self, row: Row, indent: str = "") -> list[Cell]:
        cells = [cell if isinstance(cell, Cell) else Cell(cell) for cell in row.cells]
        texts = [_bar(cell.bar) if cell.bar and self.colour else visible(cell.text) for cell in cells]
        return [
            Cell((indent if n == 0 else "") + text, cell.tone)
            for n, (cell, text) in enumerate(zip(cells, texts))
        ]

    def _fit(self, widths: list[int], table: Table) -> None:
        """On a terminal, spare columns go first. Then the widest column of text wraps."""

        def excess() -> int:
            return sum(width + 2 for width in widths if width) - self.width

        for column in table.spare:
            if self.is_terminal and excess() > 0:
                widths[column] = 0
        texts = [n for n, kind in enumerate(table.align) if kind in "wl"]
        while excess() > 0 and texts and widths[widest := max(texts, key=widths.__getitem__)] > NARROWEST:
            widths[widest] -= 1

    def _padded(self, text: str, tone: str, width: int, align: str) -> str:
        padding = " " * (width - _width(text))
        return padding + self.styled(text, tone) if align == "r" else self.styled(text, tone) + padding


def _bar(bar: Bar) -> str:
    start, end = int(bar.start * BAR_WIDTH + 0.5), int(bar.end * BAR_WIDTH + (0.5 if bar.start else 0))
    start = min(start, end - 1) if bar.end > bar.start > 0 and end else start  # a small step still shows
    return "·" * start + "█" * (end - start) + "·" * (BAR_WIDTH - max(start, end))


def _wrap(text: str, width: int) -> list[str]:
    return [text] if _width(text) <= width else textwrap.wrap(text, max(1, width * len(text) // _width(text)))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
