"""Installed steps that would accept a group of errors. They are only ever suggested."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import inline_toml, key_path
from evalregles.comparing.place import Place
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import is_right
from evalregles.hooks.api import Normaliser
from evalregles.hooks.registry import Installed, registry
from evalregles.measures.patterns import EXAMPLES, Case, Example
from evalregles.rules.model import FieldPath, table_path
from evalregles.rules.policy import permits
from evalregles.steps.builtin import WITHIN_TEXT
from evalregles.steps.chain import BadOptions, Step, needs_options

PROBED = 8
LONGEST = 1000  # characters; a long text is not a matter of format


class Hint(Struct):
    type: str | None
    field: str
    path: str
    step: str
    count: int
    examined: int
    message: str
    toml: str
    examples: list[Example]


def find_hints(
    ruleset: Ruleset, cases: list[Case], gold: list[tuple[str | None, FieldPath, list[Any]]]
) -> list[Hint]:
    """`gold` holds other values of each path."""
    context: dict[tuple[str | None, FieldPath], list[Any]] = {}
    for kind, path, values in gold:
        context.setdefault((kind, path), []).extend(values)
    examined = Counter((case.type, case.field) for case in cases)
    groups: dict[tuple[str | None, FieldPath], list[Case]] = {}
    for case in cases:
        paths = {spot.place.path for spot, _, _ in case.spots}
        if len(paths) == 1 and all(_is_short_scalar(v) for _, *pair in case.spots for v in pair):
            groups.setdefault((case.type, paths.pop()), []).append(case)
    hints = (
        _best_hint(ruleset, kind, path, own, context.get((kind, path), []), examined[kind, path[0]])
        for (kind, path), own in groups.items()
    )
    return sorted(filter(None, hints), key=lambda hint: (-hint.count, hint.type or "", hint.path))


def suggested_options(installed: Installed[Normaliser], values: Sequence[Any]) -> Sequence[Mapping[str, Any]]:
    try:
        return installed.plugin.suggest(values) if installed.plugin.suggest else []
    except Exception:  # advice must never stop a run
        return []


def is_blind(place: Place, values: list[Any]) -> bool:
    from evalregles.auditing.probes import probe

    return any(passed.excuse != "deliberate" for passed in probe(place, values)[1])


def _is_short_scalar(value: Any) -> bool:
    return type(value) in (int, float) or (type(value) is str and len(value) <= LONGEST)


def _candidates(
    place: Place, values: list[Any], context: list[Any]
) -> Iterator[tuple[Step, tuple[Step, ...]]]:
    """A step and the chain with it: a new one in front, or one already there with an option that it lacks."""
    chain, installed = place.rule.normalise, registry().normalisers
    present = {step.name: step for step in chain}
    # The narrowest built-in steps come first, and win ties.
    for name in sorted(installed.keys() - (WITHIN_TEXT if "text" in present else ()), key=_narrow_first):
        old = present.get(name)
        for options in _options_to_try(installed[name], values, context):
            with suppress(BadOptions):
                if old is None:
                    step = place.builder.step(installed[name], options)
                    yield step, (step, *chain)
                elif options.keys() - old.options.keys():
                    step = place.builder.step(installed[name], {**options, **old.options})
                    yield step, tuple(step if own is old else own for own in chain)


def _narrow_first(name: str) -> tuple[int, str]:
    return WITHIN_TEXT.index(name) if name in WITHIN_TEXT else len(WITHIN_TEXT), name


def _options_to_try(
    installed: Installed[Normaliser], values: list[Any], context: list[Any]
) -> Sequence[Mapping[str, Any]]:
    if installed.plugin.suggest is None:
        return [] if needs_options(installed.plugin) else [{}]
    # Two swapped dates fit the wrong `order` perfectly. The field's other values rule it out.
    fitting = suggested_options(installed, values)
    overall = suggested_options(installed, values + context) if fitting else []
    if not overall or fitting == [{}]:
        return overall or fitting
    return [options for options in fitting if options in overall]


def _best_hint(
    ruleset: Ruleset, kind: str | None, path: FieldPath, cases: list[Case], context: list[Any], examined: int
) -> Hint | None:
    leaf, field = ruleset.place(kind, path), ruleset.place(kind, path[:1])
    best: list[Case] = []
    values = [value for case in cases for _, *pair in case.spots for value in pair]
    for step, steps in _candidates(leaf, values, context):
        if not permits(ruleset.rules.policy, step):
            continue
        changed = Place(field.rule.changed(path[1:], normalise=steps), field.builder, field.path)
        inner = Place(leaf.rule.changed((), normalise=steps), leaf.builder, path)
        try:
            accepted = [
                case
                for case in cases
                if _is_touched(step, *case.spots[0][1:])
                and is_right(inner, *case.spots[0][1:])
                and is_right(changed, case.expected, case.predicted)
            ]
            tried = [case.spots[0][1] for case in accepted[:PROBED] + cases[:PROBED]]
            if len(accepted) > len(best) and not is_blind(inner, tried):
                best, chosen, chain = accepted, step, steps
        except Exception:  # a step that nobody asked for must not stop the run
            continue
    if not best:
        return None
    step_text, name = inline_toml(chosen.written()), ".".join(path)
    template = (
        "{n:error|errors} in {path} {n:~differs|differ} only in format; `{step}` would accept {n:~it|them}."
    )
    return Hint(
        kind,
        path[0],
        name,
        step_text,
        len(best),
        examined,
        message=say(template, n=len(best), path=name, step=step_text),
        toml=(
            f"[{key_path(table_path(kind, path))}]\nnormalise = "
            f"{inline_toml([step.written() for step in chain])}"
        ),
        examples=[Example(case.spots[0][1], case.spots[0][2], case.id) for case in best[:EXAMPLES]],
    )


def _is_touched(step: Step, expected: Any, predicted: Any) -> bool:
    return step.read(expected) not in (None, expected) or step.read(predicted) not in (None, predicted)
