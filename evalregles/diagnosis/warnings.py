"""What a reader should know about the inputs and the rules before trusting a score."""

from collections.abc import Iterator

from evalregles.base.language import say
from evalregles.base.problems import closest, some
from evalregles.comparing.ruleset import Ruleset
from evalregles.hooks.registry import registry
from evalregles.inputs.joining.join import Join
from evalregles.rules.model import Rules
from evalregles.scoring.checks import SeenKeys, unused_rules
from evalregles.scoring.tally import PathKey, Tally

IS_THE_GOLD = say("The predictions are the gold itself, so this scores no extractor.")


def reading_warnings(join: Join) -> Iterator[str]:
    yield from registry().warnings
    yield from dict.fromkeys(warning for store in join.stores for warning in store.warnings)
    yield from join.gold.warnings
    if join.is_the_gold(join.runs):
        yield IS_THE_GOLD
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


def scoring_warnings(ruleset: Ruleset, tally: Tally) -> Iterator[str]:
    yield from _idle_settings(ruleset, tally)
    yield from inferred_maps(ruleset)
    if texts := sum(run.found["json_text"] for run in tally.runs.values()):
        yield say(
            "{n:prediction is|predictions are} JSON inside a text. To read them, set `decode = true`.",
            n=texts,
        )
    if tally.other_types:
        template = (
            "{n:prediction gives|predictions give} another type than the gold. The gold's type picks the "
            "rules."
        )
        yield say(template, n=tally.other_types)
    yield from _names_that_do_not_meet(ruleset, tally)


def inferred_maps(ruleset: Ruleset) -> Iterator[str]:
    paths = {
        ".".join(path) for root in ruleset.shapes.values() for path, shape in root.walk() if shape.is_map
    }
    for path in sorted(paths):
        template = "The keys of {path} seldom recur, so they were read as data. To decide, set `map` there."
        yield say(template, path=path)


def _idle_settings(ruleset: Ruleset, tally: Tally) -> Iterator[str]:
    rules, only = ruleset.rules, ruleset.rules.gold.only
    for declaration, message in unused_rules(ruleset, tally):
        # A shared file serves other data too, and `only` leaves types out on purpose.
        if not declaration.origin.extended and not (
            only and declaration.type and declaration.type not in only
        ):
            yield message
    for side, settings in (("gold", rules.gold), ("predictions", rules.predictions)):
        if (
            isinstance(settings.schema, dict)
            and not only
            and (types := settings.schema.keys() - tally.types.keys())
        ):
            yield say("`schema` names types that the gold lacks: {types}.", types=some(sorted(types)))
        if idle := [key for key in settings.rename if (side, key) not in tally.renamed]:
            yield say(
                "`rename` in [{side}] names keys that no record has: {keys}.", side=side, keys=some(idle)
            )
    if idle := [
        name for name in rules.predictions.track if name not in tally.tracked or not tally.tracked[name].count
    ]:
        yield say("No prediction has a number where `track` says, for {names}.", names=some(idle))


def _names_that_do_not_meet(ruleset: Ruleset, tally: Tally) -> Iterator[str]:
    seen = SeenKeys(ruleset, [tally])
    unasked = sorted({key.path for key in tally.left_out if not is_left_out_on_purpose(ruleset.rules, key)})
    predicted = {name: seen.predicted(name, ()) for name in seen.types}
    absent = sorted({key.field for key in tally.scored_fields() if key.field not in predicted[key.type]})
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


def is_left_out_on_purpose(rules: Rules, key: PathKey) -> bool:
    rule, name = rules.at(key.type, key.path[:-1]), key.path[-1]
    return rule.keys is not None or (name in rule.fields and rule.fields[name].ignore)
