"""Follow two values through a field's rule."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from evalregles.base import jsonio, limits
from evalregles.base.paths import inline_toml
from evalregles.base.problems import EvalreglesError, did_you_mean
from evalregles.commands.setup import compile_rules
from evalregles.comparing.forms import forms_of
from evalregles.comparing.trace import Stage, stages
from evalregles.comparing.verdict import verdict_on, written_at
from evalregles.comparing.worth import TooManyItems
from evalregles.inputs.finding.values import is_too_deep
from evalregles.rules.files import RulesSource
from evalregles.rules.model import INHERITED, FieldPath, Rule, Rules
from evalregles.rules.signature import written

SETTINGS = (*INHERITED, "keys", "unique", "split", "ignore", "reason")
TRACED = 10


class Setting(Struct):
    key: str
    value: str
    origin: str


class Trace(Struct):
    place: str
    outcome: str
    stages: list[Stage]


class Explanation(Struct):
    type: str | None
    field: str
    equal: bool
    score: float
    expected: Any
    predicted: Any
    expected_normalised: Any
    predicted_normalised: Any
    settings: list[Setting]
    traces: list[Trace]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return jsonio.loads(jsonio.dumps(self))  # type: ignore[no-any-return]


def explain(
    field: str, expected: Any, predicted: Any, rules: RulesSource = None, *, type: str | None = None
) -> Explanation:
    """The verdict, each step on the way, and where each setting is written. `field` may be a dotted path."""
    ruleset = compile_rules(rules, examples=False)  # this is how a failing example is understood
    if is_too_deep([expected, predicted]):
        raise EvalreglesError(f"A value cannot be explained: {limits.TOO_DEEP}.")
    expected, predicted = jsonio.loads(jsonio.dumps([expected, predicted]))
    kind, notes = _choose_type(ruleset.rules, field, type)
    root = ruleset.rules.of_type(kind)
    place = ruleset.place(kind, _path_of(root, field))
    if place.path[0] not in root.fields and root.fields:
        notes.append(f'No rule names "{field}", so the record\'s applies.{did_you_mean(field, root.fields)}')
    wanted, given = forms_of(place, expected, predicted, [])
    try:
        verdict = verdict_on(place, wanted, given)
    except TooManyItems as error:
        raise EvalreglesError(f"{error}.") from error
    traces = []
    for outcome, spots in (("differs", verdict.differences), ("close enough", verdict.near)):
        for spot in spots[:TRACED]:
            pair = (
                written_at(place, expected, spot.expected_at),
                written_at(place, predicted, spot.predicted_at),
            )
            traces.append(Trace(str(spot), outcome, stages(spot.place, *pair)))
    traces = traces or [Trace(field, "equal", stages(place, expected, predicted))]
    settings = list(_settings(place.rule))
    if place.rule.ignore:
        notes.append("This field is ignored, so no verdict on it is ever counted.")
    is_equal = not verdict.differences
    return Explanation(
        kind, field, is_equal, verdict.score, expected, predicted, wanted, given, settings, traces, notes
    )


def _settings(root: Rule) -> Iterator[Setting]:
    """All that applies to the field, then what the rules inside it change."""
    for path, rule in root.walk():
        for key in SETTINGS:
            origin = rule.origins.get(key)
            if path:
                is_shown = origin not in (None, root.origins.get(key))
            else:
                is_shown = origin is not None or key in ("normalise", "mode", "extra")
            if is_shown:
                yield Setting(
                    ".".join((*path, key)), inline_toml(written(rule, key)), str(origin or "default")
                )


def _choose_type(rules: Rules, field: str, kind: str | None) -> tuple[str | None, list[str]]:
    if kind is not None:
        known = kind in rules.types or not rules.types
        return kind, [] if known else [f'No rule names the type "{kind}".{did_you_mean(kind, rules.types)}']
    owners = {
        d.type
        for d in rules.declarations
        if d.type and d.path[:1] == _path_of(rules.types[d.type], field)[:1]
    }
    if len(owners) == 1 and _path_of(rules.document, field)[0] not in rules.document.fields:
        return min(owners), [f'Only the type "{min(owners)}" has a rule for this field, so it is used.']
    return None, [
        f'The type "{name}" has its own rule for this field: see --type.' for name in sorted(owners)
    ]


def _path_of(rule: Rule, name: str) -> FieldPath:
    """Names may hold dots, so one that the rules declare is taken whole."""
    if name in rule.fields:
        return (name,)
    name = re.sub(r"\[\d*\]", "", name)
    for field in sorted(rule.fields, key=len, reverse=True):
        if name.startswith(field + "."):
            return field, *_path_of(rule.fields[field], name[len(field) + 1 :])
    return (name,)
