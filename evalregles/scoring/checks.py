"""What the data shows about the rules: some things stop the run, others are warnings."""

from collections.abc import Iterable, Iterator

from msgspec import structs

from evalregles.base.language import say
from evalregles.base.paths import key_path
from evalregles.base.problems import EvalreglesError, closest, some
from evalregles.hooks.registry import registry
from evalregles.inputs.joining.join import Join
from evalregles.inputs.joining.sides import Run
from evalregles.rules.model import Declaration, FieldPath, Rules
from evalregles.rules.resolve import refuse
from evalregles.scoring.tally import ALL_RUNS, Tally, Type


def check(rules: Rules, systems: list[list[Run]], tallies: list[Tally]) -> None:
    for runs, tally in zip(systems, tallies):
        _check_values(runs, tally)
    keys = set().union(*(tally.keys for tally in tallies))
    refuse(
        [message for *_, message in keys_that_compare_nothing(rules, structs.replace(tallies[0], keys=keys))]
    )
    if not tallies[0].scored:
        raise EvalreglesError(
            "The gold has no field to score. Check `values` in [gold], `keys` and `ignore`."
        )


def _check_values(runs: list[Run], tally: Tally) -> None:
    for number, run in enumerate(runs):
        layout = run.index.inputs[0].layout
        where = key_path(layout.written(layout.values))
        if not tally.found[number, "located"]:
            record = run.index.record(max(run.record_for))[1]
            raise EvalreglesError(
                f"{run.name}: no prediction has its values at `{where}`. One record's keys are "
                f"{some(record if isinstance(record, dict) else ())}. Set `values` in [predictions]: "
                "`values = []` when the record is its own values."
            )
        if tally.found[number, "json_text"] and not tally.found[number, "object"]:
            raise EvalreglesError(
                f"{run.name}: `{where}` is JSON inside a text in every record. "
                "Set `decode = true` in [predictions]."
            )


def types_of(tally: Tally) -> list[Type]:
    return sorted(
        {kind for run, kind, _, _ in tally.clusters if run == ALL_RUNS}, key=lambda kind: kind or ""
    )


def _keys_by_place(tally: Tally) -> dict[tuple[Type, FieldPath], set[str]]:
    seen: dict[tuple[Type, FieldPath], set[str]] = {}
    for kind, path, _ in tally.keys:
        seen.setdefault((kind, path[:-1]), set()).add(path[-1])
    return seen


def keys_that_compare_nothing(rules: Rules, tally: Tally) -> Iterator[tuple[Type, FieldPath, str]]:
    """Each name in `keys` that no object has at that place, with a message."""
    seen, anywhere = _keys_by_place(tally), dict[FieldPath, set[str]]()
    for (_, path), keys in seen.items():
        anywhere.setdefault(path, set()).update(keys)
    for kind in types_of(tally):
        for path, rule in rules.of_type(kind).walk():
            # A top-level key is a field of each document, so each type must have it.
            # Further in, a type may lack some of the keys, but not all.
            own = seen.get((kind, path))
            present = anywhere[path] if path and own and own.intersection(rule.keys or ()) else own
            for name in sorted(set(rule.keys or ()) - present) if present else ():
                origin = str(rule.origins["keys"]) + f" ({kind})" * bool(kind and present is own)
                template = (
                    '{rule}: neither side ever has "{name}" there, '
                    "so it would compare nothing and inflate the score."
                )
                yield (
                    kind,
                    (*path, name),
                    _with_suggestion(say(template, rule=origin, name=name), name, present or ()),
                )


def _with_suggestion(message: str, name: str, known: Iterable[str]) -> str:
    close = closest(name, known)
    return say('{message} Did you mean "{name}"?', message=message, name=close) if close else message


def unused_rules(rules: Rules, tally: Tally) -> Iterator[tuple[Declaration, str]]:
    """Each table that names a type or a field that nothing scored has, with a message."""
    types, seen, reported = types_of(tally), _keys_by_place(tally), set()
    for found in rules.declarations:
        applies = [kind for kind in types if found.type in (None, kind)]
        if any((found.type, found.path[:depth]) in reported for depth in range(len(found.path))):
            continue
        if found.type is not None and not applies:
            name, known = found.type, set(filter(None, types))
            template = "{rule}: no scored document has this type."
        elif found.path and not any(_is_used(rules, tally, kind, found) for kind in applies):
            name, known = (
                found.path[-1],
                set().union(*(seen.get((kind, found.path[:-1]), ()) for kind in applies)),
            )
            template = "{rule}: no scored document has this field, so the rule does nothing."
        else:
            continue
        reported.add((found.type, found.path))
        yield found, _with_suggestion(say(template, rule=str(found.origin)), name, known)


def _is_used(rules: Rules, tally: Tally, kind: Type, found: Declaration) -> bool:
    if (kind, found.path, "gold") in tally.keys or found.path in [
        (key,) for key in rules.of_type(kind).keys or ()
    ]:
        return True
    return (kind, found.path, "predictions") in tally.keys and (
        len(found.path) > 1 or rules.declared(found).ignore
    )


def reading_warnings(join: Join) -> Iterator[str]:
    yield from registry().warnings
    yield from dict.fromkeys(warning for store in join.stores for warning in store.warnings)
    yield from join.gold.warnings
    for run in join.runs:
        for where, cause in run.problems:
            yield say("{where}: unreadable, and skipped: {cause}.", where=where, cause=cause)
        if more := run.left_out["unreadable"] - len(run.problems):
            yield say("{file}: {n:more record is|more records are} unreadable.", file=run.name, n=more)
        if misplaced := run.left_out["misplaced"]:
            template = (
                "{file}: {n:record has|records have} the id of another position. "
                'Remove `join = "position"` to follow ids.'
            )
            yield say(template, file=run.name, n=misplaced)
        if run.unknown:
            template = "{file}: {n:id is|ids are} not in the gold, such as {ids}."
            yield say(template, file=run.name, n=run.left_out["unknown"], ids=some(run.unknown, 3))


def scoring_warnings(rules: Rules, tally: Tally) -> Iterator[str]:
    only = rules.gold.only
    for found, message in unused_rules(rules, tally):
        # A shared file serves other data too, and `only` leaves types out on purpose.
        if not found.origin.extended and not (only and found.type and found.type not in only):
            yield message
    for settings in (rules.gold, rules.predictions):
        by_type = settings.schema
        if (
            isinstance(by_type, dict)
            and (strangers := sorted(by_type.keys() - {*types_of(tally)}))
            and not only
        ):
            yield say("`schema` names types that the gold lacks: {types}.", types=some(strangers))
    if texts := sum(n for (_, what), n in tally.found.items() if what == "json_text"):
        yield say(
            "{n:prediction is|predictions are} JSON inside a text. To read them, set `decode = true`.",
            n=texts,
        )
    unscored = {(kind, path) for _, kind, path, outcome in tally.values if outcome == "unscored"}
    unasked = sorted({path for kind, path in unscored if not is_left_out_on_purpose(rules, kind, path)})
    absent = sorted(
        {field for kind, field in tally.scored if (kind, (field,), "predictions") not in tally.keys}
    )
    for field in absent[:10]:
        if close := closest(field, [path[0] for path in unasked if len(path) == 1]):
            template = 'No prediction has the field "{field}". If "{other}" is it, map it with `rename`.'
            yield say(template, field=field, other=close)
            absent.remove(field)
    if absent:
        template = (
            "No prediction has the {n:~field|fields} {names}. Check the names, or map them with `rename`."
        )
        yield say(template, n=len(absent), names=some(absent))
    if unasked:
        template = (
            "The gold does not annotate {names}, so what was predicted there is not scored. "
            'Score it with `keys`, forbid it with `extra = "error"`, or set `ignore = true`.'
        )
        yield say(template, names=some(map(".".join, unasked), 5))


def is_left_out_on_purpose(rules: Rules, kind: Type, path: FieldPath) -> bool:
    rule = rules.of_type(kind)
    for name in path[:-1]:
        rule = rule.field(name)
    return rule.keys is not None or rule.field(path[-1]).ignore
