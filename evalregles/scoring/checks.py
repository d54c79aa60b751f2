"""What the data shows about the rules, and that would make a score meaningless."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, closest, some
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.shape import Shape
from evalregles.inputs.joining.sides import Run
from evalregles.rules.model import Declaration, FieldPath
from evalregles.rules.resolve import refuse
from evalregles.scoring.tally import Tally


class UnknownKey(NamedTuple):
    type: str | None
    path: FieldPath
    message: str


class SeenKeys:
    """The keys that the gold has, and those that some system predicts."""

    def __init__(self, ruleset: Ruleset, tallies: list[Tally]) -> None:
        self.gold, self.types = ruleset.shapes, tallies[0].sorted_types()
        self._predicted = [tally.predicted_shapes for tally in tallies]

    def in_gold(self, document_type: str | None, path: FieldPath) -> set[str]:
        return self.gold.get(document_type, Shape()).at(path).all_keys()

    def predicted(self, document_type: str | None, path: FieldPath) -> set[str]:
        return set().union(
            *(shapes.get(document_type, Shape()).at(path).all_keys() for shapes in self._predicted)
        )

    def on_either_side(self, document_type: str | None, path: FieldPath) -> set[str]:
        return self.in_gold(document_type, path) | self.predicted(document_type, path)


def check(ruleset: Ruleset, systems: list[list[Run]], tallies: list[Tally]) -> None:
    for runs, tally in zip(systems, tallies):
        _check_values(runs, tally)
    refuse([unknown.message for unknown in keys_that_compare_nothing(ruleset, tallies)])
    if not all(tally.scored_fields() for tally in tallies):
        raise EvalreglesError(
            "The gold has no field to score. Check `values` in [gold], `keys` and `ignore`."
        )


def _check_values(runs: list[Run], tally: Tally) -> None:
    for number, run in enumerate(runs):
        layout, found = run.index.inputs[0].layout, tally.runs[number].found
        where = layout.where_values_are()
        if not found["located"]:
            record = run.index.record(max(run.record_for))[1]
            raise EvalreglesError(
                f"{run.name}: no prediction has its values at {where}. One record's keys are "
                f"{some(record if isinstance(record, dict) else ())}. Set `values` in [predictions]: "
                "`values = []` when the record is its own values. `evalregles init GOLD PREDICTIONS` "
                "works it out."
            )
        if found["json_text"] and not found["object"]:
            raise EvalreglesError(
                f"{run.name}: {where} is JSON inside a text in every record. "
                "Set `decode = true` in [predictions]."
            )


def keys_that_compare_nothing(ruleset: Ruleset, tallies: list[Tally]) -> Iterator[UnknownKey]:
    """Each name in `keys` or `pair_by` that no object has at that place."""
    seen = SeenKeys(ruleset, tallies)
    for document_type in seen.types:
        for path, rule in ruleset.rules.of_type(document_type).walk():
            for setting, names in (("keys", rule.keys), ("pair_by", rule.pair_by)):
                if not names or not (present := seen.on_either_side(document_type, path)):
                    continue
                origin = rule.origins[setting]
                # A rule for every type may name keys that one type lacks, but not only those.
                is_shared = origin.path[0] != "types" and not present.isdisjoint(names)
                if is_shared:
                    present = present.union(*(seen.on_either_side(other, path) for other in seen.types))
                where = f"{origin} ({document_type})" if document_type and not is_shared else str(origin)
                for name in sorted(set(names) - present):
                    template = (
                        '{rule}: neither side ever has "{name}" there, so it would compare nothing and '
                        "inflate the score."
                    )
                    message = _with_suggestion(say(template, rule=where, name=name), name, present)
                    yield UnknownKey(document_type, (*path, name), message)


def unused_rules(ruleset: Ruleset, tally: Tally) -> Iterator[tuple[Declaration, str]]:
    """Each table that names a type or a field that nothing scored has, with a message."""
    seen, reported = SeenKeys(ruleset, [tally]), set()
    for declaration in ruleset.rules.declarations:
        path, types = declaration.path, [name for name in seen.types if declaration.type in (None, name)]
        if any((declaration.type, path[:depth]) in reported for depth in range(len(path))):
            continue
        if declaration.type is not None and not types:
            name, known = declaration.type, set(filter(None, seen.types))
            template = "{rule}: no scored document has this type."
        elif path and not any(_is_used(ruleset, seen, name, declaration) for name in types):
            name, known = path[-1], set().union(*(seen.on_either_side(name, path[:-1]) for name in types))
            template = "{rule}: no scored document has this field, so the rule does nothing."
        else:
            continue
        reported.add((declaration.type, path))
        yield declaration, _with_suggestion(say(template, rule=str(declaration.origin)), name, known)


def _is_used(ruleset: Ruleset, seen: SeenKeys, document_type: str | None, declaration: Declaration) -> bool:
    parent, name = declaration.path[:-1], declaration.path[-1]
    if name in seen.in_gold(document_type, parent):
        return True
    if not parent and name in (ruleset.rules.of_type(document_type).keys or ()):
        return True
    return name in seen.predicted(document_type, parent) and (
        bool(parent) or ruleset.rules.declared(declaration).ignore
    )


def _with_suggestion(message: str, name: str, known: Iterable[str]) -> str:
    close = closest(name, known)
    return say('{message} Did you mean "{name}"?', message=message, name=close) if close else message
