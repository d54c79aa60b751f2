"""Installed steps that would accept a group of errors. They are only ever suggested."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from evalregles.base.language import say
from evalregles.base.paths import inline_toml, key_path
from evalregles.comparing.place import Place
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.verdict import is_right
from evalregles.measures.patterns import EXAMPLES, Case, Example
from evalregles.rules.model import FieldPath
from evalregles.rules.policy import permits
from evalregles.steps.api import Normaliser
from evalregles.steps.builtin import WITHIN_TEXT
from evalregles.steps.chain import BadOptions, Step, needs_options
from evalregles.steps.registry import Installed, registry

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


def find_hints(ruleset: Ruleset, cases: list[Case]) -> list[Hint]:
    examined = Counter((case.type, case.field) for case in cases)
    groups: dict[tuple[str | None, FieldPath], list[Case]] = {}
    for case in cases:
        paths = {spot.place.path for spot, _, _ in case.spots}
        if len(paths) == 1 and all(_is_short_scalar(v) for _, *pair in case.spots for v in pair):
            groups.setdefault((case.type, paths.pop()), []).append(case)
    hints = (
        _best_hint(ruleset, kind, path, own, examined[kind, path[0]]) for (kind, path), own in groups.items()
    )
    return sorted(filter(None, hints), key=lambda hint: (-hint.count, hint.type or "", hint.path))


def suggested_options(installed: Installed[Normaliser], values: Sequence[Any]) -> Sequence[Mapping[str, Any]]:
    try:
        return installed.plugin.suggest(values) if installed.plugin.suggest else []
    except Exception:  # advice must never stop a run
        return []


def is_blind(place: Place, values: list[Any]) -> bool:
    from evalregles.auditing.probes import probe

    return any(not passed.is_deliberate for passed in probe(place, values)[1])


def _is_short_scalar(value: Any) -> bool:
    return type(value) in (int, float) or (type(value) is str and len(value) <= LONGEST)


def _candidates(place: Place, values: list[Any]) -> Iterator[tuple[Step, tuple[Step, ...]]]:
    """A step and the chain with it: a new one in front, or one already there with an option that it lacks."""
    chain = place.rule.normalise
    present = {step.name: step for step in chain}
    # The narrowest built-in steps come first, and win ties.
    for name, installed in sorted(
        registry().normalisers.items(), key=lambda item: item[0] not in WITHIN_TEXT
    ):
        old = present.get(name)
        is_new = old is None and not (name in WITHIN_TEXT and "text" in present)
        is_plain = is_new and installed.plugin.suggest is None and not needs_options(installed.plugin)
        for options in [{}] if is_plain else suggested_options(installed, values):
            try:
                if old is None:
                    step = place.builder.step(installed, options)
                    yield step, (step, *chain)
                elif options.keys() - old.options.keys():
                    step = place.builder.step(installed, {**options, **old.options})
                    yield step, tuple(step if own is old else own for own in chain)
            except BadOptions:
                continue


def _best_hint(
    ruleset: Ruleset, kind: str | None, path: FieldPath, cases: list[Case], examined: int
) -> Hint | None:
    leaf, field = ruleset.place(kind, path), ruleset.place(kind, path[:1])
    best: list[Case] = []
    for step, steps in _candidates(
        leaf, [value for case in cases for _, *pair in case.spots for value in pair]
    ):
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
    where = [*(("types", kind) if kind else ()), *(key for name in path for key in ("fields", name))]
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
        toml=f"[{key_path(where)}]\nnormalise = {inline_toml([step.written() for step in chain])}",
        examples=[Example(case.spots[0][1], case.spots[0][2], case.id) for case in best[:EXAMPLES]],
    )


def _is_touched(step: Step, expected: Any, predicted: Any) -> bool:
    return step.read(expected) not in (None, expected) or step.read(predicted) not in (None, predicted)
