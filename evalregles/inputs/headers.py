"""Which columns of a table are which fields."""

import re
from collections.abc import Iterable

from msgspec import structs

from evalregles.base.language import say
from evalregles.base.problems import some
from evalregles.inputs.layout import pick
from evalregles.inputs.store import Store
from evalregles.rules.model import Rules
from evalregles.steps.letters import fold


def settle_columns(gold: list[Store], predictions: list[Store], rules: Rules) -> None:
    if any(store.layout.cell_mark for store in gold + predictions):
        roots = rules.document, *rules.types.values()
        declared = {name for root in roots for name in (*root.fields, *(root.keys or ()))}
        # Keys written by a program are the reference, and after them the gold's own header.
        written = declared.union(
            *(_keys(store) for store in gold + predictions if not store.layout.cell_mark)
        )
        for store in gold:
            _match_header(store, written)
        in_gold = declared.union(*map(_keys, gold))
        for store in predictions:
            _match_header(store, in_gold)
    _leave_out_foreign_columns(gold, rules)


def _keys(store: Store) -> set[str]:
    """The fields of the first records."""
    layout, names = store.layout, store.layout.settings.get("rename", {})
    keys = set().union(*(own for own in pick(store.first_records(), layout.values) if type(own) is dict))
    return {names.get(key, key) for key in (layout.columns.get(key, key) for key in keys)}


def _match_header(store: Store, fields: set[str]) -> None:
    """People type "Date de livraison" over the field `date_de_livraison`."""
    if not store.layout.cell_mark:
        return
    own = _keys(store) - set(store.layout.settings.get("rename", {}).values())
    theirs, mine = _by_spelling(fields - own), _by_spelling(own - fields)
    columns = {
        mine[key][0]: theirs[key][0]
        for key in sorted(mine)
        if len(mine[key]) == len(theirs.get(key, ())) == 1
    }
    if columns:
        store.layout = structs.replace(store.layout, columns=columns)
        template = (
            "{file}: the columns {columns} were read as the fields {fields}. To map others, set `rename`."
        )
        store.warnings.append(
            say(template, file=store.name, columns=some(columns, 3), fields=some(columns.values(), 3))
        )


def _by_spelling(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(re.sub(r"[ _-]", "", fold(name)), []).append(name)
    return groups


def _leave_out_foreign_columns(stores: list[Store], rules: Rules) -> None:
    """In tables of several types, a column that one type never fills would be right for free."""
    filled: dict[str | None, set[str]] = {}
    for store in stores:
        for kind, names in store.filled.items():
            filled.setdefault(kind, set()).update(store.layout.columns.get(name, name) for name in names)
    used = set[str]().union(*filled.values())
    foreign = {
        kind: sorted(used - own) for kind, own in filled.items() if kind and not rules.of_type(kind).keys
    }
    for store in stores:
        own: dict[str | None, list[str]] = {
            kind: foreign[kind] for kind in store.filled if kind and foreign.get(kind)
        }
        store.layout = structs.replace(store.layout, foreign_columns=own)
        for kind, columns in list(own.items())[:10]:
            template = (
                "{file}: no {type} fills the columns {names}, so they are not its fields. "
                "To score them, set `keys`."
            )
            store.warnings.append(say(template, file=store.name, type=kind, names=some(columns, 4)))
