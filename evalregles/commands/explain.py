"""Follow two values through a field's rule."""

from collections.abc import Iterator
from typing import Any

from evalregles.base import jsonio, limits
from evalregles.base.paths import inline_toml
from evalregles.base.problems import EvalreglesError, did_you_mean
from evalregles.commands.setup import checked_rules
from evalregles.comparing.lists.weights import TooManyItems
from evalregles.comparing.normaliser import normalise_both
from evalregles.comparing.ruleset import Ruleset
from evalregles.comparing.trace import stages
from evalregles.comparing.verdict import verdict_on
from evalregles.inputs.finding.values import is_too_deep
from evalregles.inputs.reading.python_values import plain
from evalregles.report.tools import Explanation, Setting, Trace
from evalregles.rules.aliases import TwoSpellings, without_aliases
from evalregles.rules.decisions import without_indexes
from evalregles.rules.files import RulesSource
from evalregles.rules.model import INHERITED, FieldPath, Rule, Rules
from evalregles.rules.signature import written

SETTINGS = (*INHERITED, "keys", "map", "pair_by", "unique", "split", "as_list", "aliases", "ignore", "reason")
TRACED = 10


def explain(
    field: str, expected: Any, predicted: Any, rules: RulesSource = None, *, type: str | None = None
) -> Explanation:
    """The verdict, each step on the way, and where each setting is written. `field` may be a dotted path."""
    resolved = checked_rules(rules, examples=False)  # this is how a failing example is understood
    if is_too_deep([expected, predicted]):
        raise EvalreglesError(f"A value cannot be explained: {limits.TOO_DEEP}.")
    expected, predicted = jsonio.loads(jsonio.dumps(plain([expected, predicted])))
    document_type, notes = _choose_type(resolved, field, type)
    root, ruleset = resolved.of_type(document_type), Ruleset(resolved, with_rulings=True)
    rule = ruleset.rule(document_type, _path_of(root, field))
    if rule.path[0] not in root.fields and root.fields:
        notes.append(f'No rule names "{field}", so the record\'s applies.{did_you_mean(field, root.fields)}')
    if rule.settings.ignore:
        notes.append("This field is ignored, so no verdict on it is ever counted.")
    try:
        expected, predicted = without_aliases(rule.settings, [expected, predicted])
        verdict = verdict_on(rule, expected, predicted)
    except (TooManyItems, TwoSpellings) as error:
        raise EvalreglesError(f"{error}.") from error
    notes += [
        f"{line.where}: {line.judge or line.by or 'someone'} ruled {jsonio.show(line.expected)} and "
        f"{jsonio.show(line.predicted)} {line.verdict}. {line.reason or ''}".rstrip()
        for line in resolved.decisions.standing
        if line.number in ruleset.book.met
    ]
    rows = [("differs", row) for row in verdict.differences[:TRACED]]
    rows += [("close enough", accepted.value) for accepted in verdict.accepted[:TRACED]]
    traces = [
        Trace(
            row.place or row.predicted_place or field, outcome, stages(row.rule, row.expected, row.predicted)
        )
        for outcome, row in rows
    ]
    wanted, given = jsonio.to_builtins(normalise_both(rule, expected, predicted, []))
    return Explanation(
        type=document_type,
        field=field,
        equal=not verdict.differences,
        score=verdict.score,
        expected=expected,
        predicted=predicted,
        expected_normalised=wanted,
        predicted_normalised=given,
        settings=list(_settings(rule.settings)),
        traces=traces or [Trace(field, "equal", stages(rule, expected, predicted))],
        notes=notes,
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


def _choose_type(rules: Rules, field: str, document_type: str | None) -> tuple[str | None, list[str]]:
    """With the notes that explain the choice."""
    if document_type is not None:
        if document_type in rules.types or not rules.types:
            return document_type, []
        advice = did_you_mean(document_type, rules.types)
        return document_type, [f'No rule names the type "{document_type}".{advice}']
    owners = {
        d.type
        for d in rules.declarations
        if d.type and d.path[:1] == _path_of(rules.types[d.type], field)[:1]
    }
    if len(owners) == 1 and _path_of(rules.document, field)[0] not in rules.document.fields:
        return min(owners), [f'Only the type "{min(owners)}" has a rule for this field, so it is used.']
    notes = [f'The type "{name}" has its own rule for this field: see --type.' for name in sorted(owners)]
    return None, notes


def _path_of(rule: Rule, name: str) -> FieldPath:
    """Names may hold dots, so one that the rules declare is taken whole."""
    if name in rule.fields:
        return (name,)
    name = without_indexes(name)
    for field in sorted(rule.fields, key=len, reverse=True):
        if name.startswith(field + "."):
            return field, *_path_of(rule.fields[field], name[len(field) + 1 :])
    return (name,)
