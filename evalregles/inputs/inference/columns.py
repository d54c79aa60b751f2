"""Which columns of a table are which fields."""

import re
from collections.abc import Iterable

from msgspec import structs

from evalregles.base.language import say
from evalregles.base.problems import some
from evalregles.inputs.finding.layout import Input
from evalregles.inputs.finding.locating import Locator
from evalregles.rules.model import Rules
from evalregles.steps.letters import fold


def match_columns(gold: list[Input], predictions: list[Input], rules: Rules) -> None:
    if any(table.layout.cell_mark for table in gold + predictions):
        roots = rules.document, *rules.types.values()
        declared = {name for root in roots for name in (*root.fields, *(root.keys or ()))}
        # The rules' names are the reference, then keys written by a program, then the gold's own header.
        respelt = {key: name for table in gold for key, name in _spellings(table, declared).items()}
        from_programs = [part for part in gold + predictions if not part.layout.cell_mark]
        for part in from_programs:
            _read_as(part, {key: respelt[key] for key in sorted(respelt.keys() & _keys(part))})
        written = declared.union(*map(_keys, from_programs))
        for table in gold:
            _read_as(table, _spellings(table, written))
        in_gold = declared.union(*map(_keys, gold))
        for table in predictions:
            _read_as(table, _spellings(table, in_gold))
    _leave_out_foreign_columns(gold, rules)


def _keys(table: Input) -> set[str]:
    """The fields of the first records."""
    layout, names = table.layout, table.layout.settings.rename
    keys = set().union(
        *(values for values in Locator(layout).values(table.store.first_records()) if type(values) is dict)
    )
    return {names.get(key, key) for key in (layout.columns.get(key, key) for key in keys)}


def _spellings(table: Input, fields: set[str]) -> dict[str, str]:
    """People type "Date de livraison" over the field `date_de_livraison`."""
    if not table.layout.cell_mark:
        return {}
    headers = _keys(table) - set(table.layout.settings.rename.values())
    by_field, by_header = _by_spelling(fields - headers), _by_spelling(headers - fields)
    return {
        by_header[key][0]: by_field[key][0]
        for key in sorted(by_header)
        if len(by_header[key]) == len(by_field.get(key, ())) == 1
    }


def _read_as(table: Input, columns: dict[str, str]) -> None:
    if columns:
        table.layout = structs.replace(table.layout, columns=columns)
        template = (
            "{file}: the columns {columns} were read as the fields {fields}. To map others, set `rename`."
        )
        table.store.warnings.append(
            say(template, file=table.store.name, columns=some(columns, 3), fields=some(columns.values(), 3))
        )


def spelling(name: str) -> str:
    return re.sub(r"[ _-]", "", fold(name))


def _by_spelling(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(spelling(name), []).append(name)
    return groups


def _leave_out_foreign_columns(tables: list[Input], rules: Rules) -> None:
    """In tables of several types, a column that one type never fills would be right for free."""
    filled: dict[str | None, set[str]] = {}
    for table in tables:
        for document_type, names in table.filled.items():
            filled.setdefault(document_type, set()).update(
                table.layout.columns.get(name, name) for name in names
            )
    used = set[str]().union(*filled.values())
    foreign = {
        document_type: sorted(used - names)
        for document_type, names in filled.items()
        if document_type and not rules.of_type(document_type).keys
    }
    for table in tables:
        unfilled: dict[str | None, list[str]] = {
            document_type: foreign[document_type]
            for document_type in table.filled
            if document_type and foreign.get(document_type)
        }
        table.layout = structs.replace(table.layout, foreign_columns=unfilled)
        for document_type, columns in list(unfilled.items())[:10]:
            template = (
                "{file}: no {type} fills the columns {names}, so they are not its fields. "
                "To score them, set `keys`."
            )
            table.store.warnings.append(
                say(template, file=table.store.name, type=document_type, names=some(columns, 4))
            )
