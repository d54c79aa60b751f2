"""Settings that would accept a group of differences. They are only ever suggested."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import Struct

from evalregles.auditing.finding import EXAMPLES, Example
from evalregles.auditing.vocabulary import is_usual_blank
from evalregles.base import jsonio
from evalregles.base.language import say
from evalregles.base.paths import inline_toml, key_path
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.gain import is_right
from evalregles.comparing.ruleset import Ruleset
from evalregles.diagnosis.examined import Difference
from evalregles.diagnosis.safety import is_safe, keeps_examples, permitted_steps, suggested_options
from evalregles.diagnosis.shapes import lone_values, other_spellings
from evalregles.hooks.api import Normaliser
from evalregles.hooks.registry import Installed
from evalregles.rules.model import Rules, table_path
from evalregles.scoring.rows import Row
from evalregles.scoring.tally import PathKey, Tally
from evalregles.steps.builtin import WITHIN_TEXT
from evalregles.steps.chain import BadOptions, Step, needs_options

PROBED = 8
LONE_ITEMS = 5  # of one list, tried against each other
LONGEST = 1000  # characters; a long text is not a matter of format


class Hint(Struct):
    type: str | None
    field: str
    path: str
    step: str
    count: int
    """Of values."""
    examined: int
    message: str
    toml: str
    examples: list[Example]


class Proposal(NamedTuple):
    key: str
    value: list[Any]
    label: str
    accepted: list[Example]


def find_hints(
    rules: Rules, differences: list[Difference], gold_values: list[tuple[PathKey, list[Any]]]
) -> list[Hint]:
    gold: dict[PathKey, list[Any]] = {}
    for where, values in gold_values:
        gold.setdefault(where, []).extend(values)
    groups: dict[PathKey, list[Difference]] = {}
    for difference in differences:
        groups.setdefault(PathKey(difference.row.type, difference.rule.path), []).append(difference)
    examined = Counter((difference.row.type, difference.row.field) for difference in differences)
    hints = []
    for where, group in groups.items():
        rule, rows = group[0].rule, [difference.row for difference in group]
        for proposal in filter(
            None, (_nulls(rule, rows, gold.get(where, [])), _step(rules, rule, rows, gold.get(where, [])))
        ):
            hints.append(_hint(where, rows[0].field, proposal, examined[where.type, rows[0].field]))
    return sorted(hints, key=lambda hint: (-hint.count, hint.type or "", hint.path))


def shape_hints(ruleset: Ruleset, tally: Tally, differences: list[Difference]) -> Iterator[Hint]:
    def hint(where: PathKey, key: str, value: Any, count: int, message: str, examples: list[Example]) -> Hint:
        toml = f"[{key_path(table_path(*where))}]\n{key} = {inline_toml(value)}"
        examined = tally_of_differences[where.type, where.path[0]]
        return Hint(
            where.type,
            where.path[0],
            ".".join(where.path),
            key,
            count,
            examined,
            message,
            toml,
            examples[:EXAMPLES],
        )

    tally_of_differences = Counter((difference.row.type, difference.row.field) for difference in differences)
    for where, examples in lone_values(differences).items():
        rule = ruleset.rule(*where)
        if keeps_examples(rule.with_settings(rule.settings.changed((), as_list=True))):
            template = (
                "{n:value|values} in {path} {n:~is|are} right, but in a list on one side only; `as_list` "
                "would accept {n:~it|them}."
            )
            yield hint(
                where,
                "as_list",
                True,
                len(examples),
                say(template, n=len(examples), path=".".join(where.path)),
                examples,
            )
    for where, key, count in other_spellings(ruleset, tally):
        message = say(
            '"{key}" is predicted but not scored. It looks like another spelling of {path}.',
            key=key,
            path=".".join(where.path),
        )
        yield hint(where, "aliases", [*ruleset.rule(*where).settings.aliases, key], count, message, [])


def _hint(where: PathKey, field: str, proposal: Proposal, examined: int) -> Hint:
    if proposal.key == "nulls":
        template = (
            "{n:difference|differences} in {path} {n:~is|are} only a way to write nothing; `{step}` "
            "would accept {n:~it|them}."
        )
    else:
        template = (
            "{n:value|values} in {path} {n:~differs|differ} only in format; `{step}` would accept "
            "{n:~it|them}."
        )
    path, count = ".".join(where.path), len(proposal.accepted)
    message = say(template, n=count, path=path, step=proposal.label)
    toml = f"[{key_path(table_path(*where))}]\n{proposal.key} = {inline_toml(proposal.value)}"
    return Hint(
        where.type, field, path, proposal.label, count, examined, message, toml, proposal.accepted[:EXAMPLES]
    )


def _nulls(rule: CompiledRule, rows: list[Row], gold: list[Any]) -> Proposal | None:
    """Only the usual blanks, which the audit accepts without a waiver."""
    in_gold = {value.strip() for value in gold if type(value) is str}

    def is_nothing(value: Any, is_gold: bool) -> bool:
        if type(value) is str and len(value) > LONGEST:
            return False
        is_in_gold = is_gold or (type(value) is str and value.strip() in in_gold)
        return value is None or rule.reshape(value) is None or is_usual_blank(value, is_in_gold)

    # A lone null item leaves a set, but not a list whose order matters.
    faced = (row for row in rows if (row.place and row.predicted_place) or rule.mode == "set")
    blanks = [row for row in faced if is_nothing(row.expected, True) and is_nothing(row.predicted, False)]
    values = (
        v
        for row in blanks
        for v in (row.expected, row.predicted)
        if v is not None and rule.reshape(v) is not None
    )
    added = {
        jsonio.canonical(v): v for v in (value.strip() if type(value) is str else value for value in values)
    }
    nulls = [*rule.settings.nulls, *(added[key] for key in sorted(added))]
    if not added or not keeps_examples(rule.with_settings(rule.settings.changed((), nulls=nulls))):
        return None
    return Proposal("nulls", nulls, "nulls", [Example(row.expected, row.predicted, row.id) for row in blanks])


def _step(rules: Rules, rule: CompiledRule, rows: list[Row], gold: list[Any]) -> Proposal | None:
    pairs = list(_pairs(rows))
    # `normalise = []` says that the way a value is written counts.
    if not pairs or not rule.settings.normalise:
        return None
    values = [value for pair in pairs for value in (pair.expected, pair.predicted)]
    gold = [*filter(_is_short_scalar, gold), *(pair.expected for pair in pairs)]
    best = None
    for installed in permitted_steps(rules.policy):
        with suppress(Exception):  # a step that nobody asked for must not stop the run
            for step, chain in _chains(rule, installed, values, gold):
                changed = rule.with_settings(rule.settings.changed((), normalise=chain))
                touched = (pair for pair in pairs if _is_touched(step, pair))
                accepted = [pair for pair in touched if is_right(changed, pair.expected, pair.predicted)]
                if len(accepted) > (len(best.accepted) if best else 0):
                    probed = [pair.expected for pair in accepted[:PROBED] + pairs[:PROBED]]
                    if is_safe(rule, changed, step, probed, gold):
                        written = [own.written() for own in chain]
                        best = Proposal("normalise", written, inline_toml(step.written()), accepted)
    return best


def _pairs(rows: list[Row]) -> Iterator[Example]:
    """Wrong values; and lone items of one list, since two formats may be too unlike to have been paired."""
    lone: dict[tuple[str, str | None], tuple[list[Any], list[Any]]] = {}
    for row in rows:
        if row.verdict == "wrong" and _is_short_scalar(row.expected) and _is_short_scalar(row.predicted):
            yield Example(row.expected, row.predicted, row.id)
        elif row.place is None or row.predicted_place is None:
            value = row.predicted if row.place is None else row.expected
            if _is_short_scalar(value):
                lone.setdefault((row.id, row.run), ([], []))[row.place is None].append(value)
    for (name, _), (missing, spurious) in lone.items():
        yield from (Example(a, b, name) for a in missing[:LONE_ITEMS] for b in spurious[:LONE_ITEMS])


def _chains(
    rule: CompiledRule, installed: Installed[Normaliser], values: list[Any], gold: list[Any]
) -> Iterator[tuple[Step, tuple[Step, ...]]]:
    """A step and the chain with it: a new one, or one already there with an option that it lacks."""
    chain, name = rule.settings.normalise, installed.plugin.name
    present = {step.name: step for step in chain}
    # `word_order` is never safe, and slow to try.
    if name == "word_order" or ("text" in present and name in WITHIN_TEXT and name != "trim"):
        return
    for options in _options_to_try(installed, values, gold):
        with suppress(BadOptions):
            if (old := present.get(name)) is None:
                step = rule.builder.step(installed, options)
                yield step, (*chain, step) if name == "text" else (step, *chain)
            elif options.keys() - old.options.keys():
                step = rule.builder.step(installed, {**options, **old.options})
                yield step, tuple(step if other is old else other for other in chain)


def _options_to_try(
    installed: Installed[Normaliser], values: list[Any], gold: list[Any]
) -> Sequence[Mapping[str, Any]]:
    plugin = installed.plugin
    if plugin.suggest is None:
        return [] if needs_options(plugin) else [{}]
    if not (choices := suggested_options(installed, values)):
        return []
    # Two swapped dates fit the wrong `order` perfectly, so the errors cannot be what settles it.
    in_gold = suggested_options(installed, gold)
    settled = {
        key: in_gold[0][key]
        for key in plugin.readings
        if in_gold and key in in_gold[0] and all(options.get(key) == in_gold[0][key] for options in in_gold)
    }
    safe = (
        {key: v for key, v in options.items() if key not in plugin.readings} | settled for options in choices
    )
    return list({jsonio.canonical(options): options for options in safe}.values())


def _is_short_scalar(value: Any) -> bool:
    return type(value) in (int, float) or (type(value) is str and len(value) <= LONGEST)


def _is_touched(step: Step, pair: Example) -> bool:
    return any(step.read(value) not in (None, value) for value in (pair.expected, pair.predicted))
