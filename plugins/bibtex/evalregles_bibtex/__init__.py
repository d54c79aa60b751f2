"""BibTeX files: the entry key is the id, and the entry type the type. Needs the extra `bibtex`."""

from collections.abc import Iterator

from evalregles import EvalreglesError, Reader, Record, Source, hookimpl


def read(source: Source) -> Iterator[Record]:
    import logging

    try:
        from bibtexparser import model, parse_string
    except ImportError:
        raise EvalreglesError(
            f'{source.name}: BibTeX needs bibtexparser. Run `pip install "bibtexparser>=2"`.'
        ) from None
    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # its failures are reported below
    text = source.text().read()
    for block in parse_string(text).blocks:
        where = f"line {block.start_line + 1}"
        if isinstance(block, model.DuplicateBlockKeyBlock):
            # Parsed again on its own, so that `duplicates` can tell whether the two differ.
            block = parse_string(block.raw).blocks[0]
        if isinstance(block, model.Entry):
            # BibTeX itself ignores the case of names, and how a value is wrapped.
            fields = {field.key.lower(): " ".join(str(field.value).split()) for field in block.fields}
            yield Record(where, fields, id=block.key, type=block.entry_type.lower())
        elif isinstance(block, model.ParsingFailedBlock):
            yield Record(where, problem="the entry is not valid BibTeX: it is unclosed, or repeats a field")


@hookimpl
def evalregles_readers() -> list[Reader]:
    return [Reader("bibtex", "BibTeX, one record an entry", read, extensions=[".bib"], table=True)]
