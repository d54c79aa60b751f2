"""BibTeX files: the entry key is the id, and the entry type the type."""

from collections.abc import Iterator

from evalregles import Reader, Record, Source, hookimpl

LINES_SHOWN = 5


def read(source: Source) -> list[Record]:
    from evalregles_bibtex.parser import Parser

    parser = Parser(source.text().read(), source.name)
    records = list(parser.records())
    if places := [f"line {line}" for line in dict.fromkeys(parser.lines_with_undefined_macro)]:
        source.warnings.append(
            f"{source.name}, {_some(places)}: a macro has no `@string` before it, and was read as its name."
        )
    if places := list(_inherit_fields(records)):
        source.warnings.append(
            f"{source.name}, {_some(places)}: `crossref` names no entry here, so nothing was inherited."
        )
    return records


def _inherit_fields(records: list[Record]) -> Iterator[str]:
    """Fills each entry from its `crossref`. Yields the places where that names no entry."""
    entries = [record for record in records if not record.problem]
    by_key = {(entry.id or "").lower(): entry for entry in reversed(entries)}
    for entry in entries:
        if key := entry.data.get("crossref"):
            if parent := by_key.get(key.lower()):
                entry.data["crossref"] = parent.id
                entry.data |= {name: value for name, value in parent.data.items() if name not in entry.data}
            else:
                yield entry.where


def _some(places: list[str]) -> str:
    others = len(places) - LINES_SHOWN
    return ", ".join(places[:LINES_SHOWN]) + (f" and {others} more" if others > 0 else "")


@hookimpl
def evalregles_readers() -> list[Reader]:
    return [Reader("bibtex", "BibTeX, one record an entry", read, extensions=[".bib"], table=True)]
