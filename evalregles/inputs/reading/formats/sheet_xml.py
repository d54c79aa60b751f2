"""What the XML of a workbook says and calamine does not: extents, stored results and raw serial numbers."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree

from evalregles.base import limits

BLOCK = 2**22
FORMULA = rb"<f\b[^>]*?(?:/>|>[^<]*</f>)\s*"
FORMULA_CELL = re.compile(rb"<c\b([^>]*)>\s*" + FORMULA + rb"(?:<v\b[^>/]*>([^<]*))?")
FILLED_CELL = re.compile(rb'<c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!\s*</c>)')
# A sheet with neither a column past Z nor a seventh digit in a row number is within the limit.
FAR_REFERENCE = re.compile(rb'r="[A-Z](?:[A-Z]|\d{7})')
REFERENCE = re.compile(rb'\br="([A-Z]+)(\d+)"')


class WorkbookXml:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        elements = self._elements("workbook.xml")
        by_tag = dict(elements)
        settings, calculation = by_tag.get("workbookPr", {}), by_tag.get("calcPr", {})
        self.is_libreoffice = by_tag.get("fileVersion", {}).get("appName") == "Calc"
        self.counts_from_1904 = settings.get("date1904") in ("1", "true")
        # A program that computes nothing leaves that to the next one that opens the file.
        self._awaits_calculation = calculation.get("fullCalcOnLoad") in ("1", "true")
        self._awaits_calculation |= calculation.get("calcOnSave") in ("0", "false")
        targets = {link.get("Id"): link.get("Target", "") for _, link in self._elements("workbook.xml.rels")}
        self._sheets = {
            sheet["name"]: self._member(targets.get(sheet.get("id"), ""))
            for tag, sheet in elements
            if tag == "sheet"
        }

    def corner_past_limit(self, sheet: str) -> str | None:
        """The sheet's `dimension` will not do: it is optional, and counts cells with only a format."""
        if not any(map(FAR_REFERENCE.search, self._blocks(sheet))):
            return None
        column, row = b"A", 1
        for block in self._blocks(sheet):
            if cells := FILLED_CELL.findall(block):
                columns, rows = map(set, zip(*cells))
                column, row = max(column, *columns, key=_column_number), max(row, *map(int, rows))
        return f"{column.decode()}{row}" if _column_number(column) * row > limits.SHEET_CELLS else None

    def uncomputed_formula(self, sheet: str) -> str | None:
        """The first formula with no result, or with the 0 that XlsxWriter stores in place of one."""
        first_zeros: dict[bytes, str] = {}
        computed_columns = set()
        for block in self._blocks(sheet):
            for attributes, result in FORMULA_CELL.findall(block) if b"</f>" in block else ():
                is_missing = not result.strip() and b't="str"' not in attributes
                if not (is_missing or self._awaits_calculation):
                    continue
                reference = REFERENCE.search(attributes)
                column = reference[1] if reference else b""
                cell = (column + reference[2]).decode() if reference else "a cell"
                if is_missing:
                    return cell
                if result == b"0" and b't="b"' not in attributes and b't="str"' not in attributes:
                    first_zeros.setdefault(column, cell)
                else:
                    computed_columns.add(column)
        # A program that gave other results in a column gave its zeros too.
        return next((cell for column, cell in first_zeros.items() if column not in computed_columns), None)

    def early_serials(self, sheet: str) -> dict[tuple[int, int], tuple[str, float]]:
        """The name and number of each cell that would be a date before March 1900, by its indexes."""
        early = rb"-[^<]+|[1-6]?\d(?<!>0)(?:\.\d+)?" if self.is_libreoffice else rb"-[^<]+"
        pattern = re.compile(rb"<c\b([^>]*)>\s*(?:%b)?<v>(%b)</v>" % (FORMULA, early))
        serials = {}
        for block in self._blocks(sheet):
            for attributes, serial in pattern.findall(block):
                if b't="s' not in attributes and (reference := REFERENCE.search(attributes)):
                    position = int(reference[2]) - 1, _column_number(reference[1]) - 1
                    serials[position] = (reference[1] + reference[2]).decode(), float(serial)
        return serials

    def _blocks(self, sheet: str) -> Iterator[bytes]:
        """The sheet's XML without its namespace prefix, in pieces that cut no cell in two."""
        if not (member := self._sheets.get(sheet)):
            return
        rest, prefix = b"", None
        with self._archive.open(member) as file:
            for block in iter(partial(file.read, BLOCK), b""):
                prefix = prefix or re.search(rb"<(\w+:|)worksheet\b", block[:4096])
                block = rest + block
                if prefix and prefix[1]:
                    block = block.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
                last_cell = max(block.rfind(b"<c "), 0)
                yield block[:last_cell]
                rest = block[last_cell:]
        yield rest

    def _member(self, target: str) -> str | None:
        path = target.lower().lstrip("/")
        return self._members.get(f"xl/{path}") or self._members.get(path)

    def _elements(self, name: str) -> list[tuple[str, dict[str, str]]]:
        """The tags and attributes of a part, without their namespaces."""
        member = self._member(name) or self._member(f"_rels/{name}")
        elements = ElementTree.fromstring(self._archive.read(member)).iter() if member else ()
        return [(_local(e.tag), {_local(key): value for key, value in e.items()}) for e in elements]


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**power) for power, letter in enumerate(reversed(letters)))
