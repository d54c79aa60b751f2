"""What the commands share: loading the rules, and finding and opening the data."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from evalregles.base.problems import EvalreglesError, some
from evalregles.comparing.ruleset import Ruleset
from evalregles.inputs.joining.join import Join
from evalregles.inputs.reading.sources import are_the_same_files, sources_of
from evalregles.report.slices import Slicing, slicings
from evalregles.rules.files import RulesSource, read_rule_files
from evalregles.rules.lock import check_lock
from evalregles.rules.model import Measure, Rules
from evalregles.rules.resolve import load_rules
from evalregles.running.session import Session
from evalregles.scoring.system import StoredRows

Data = str | os.PathLike[str] | Iterable[Any]
"""A path or a glob, records in memory (dicts, dataclasses, pydantic models, a frame), or a list of either."""
Side = Literal["gold", "predictions"]


def checked_rules(
    source: RulesSource, locked: bool = False, measure: Measure | None = None, examples: bool = True
) -> Rules:
    if measure not in (None, *get_args(Measure)):
        raise EvalreglesError(f'No measure "{measure}". There are {some(get_args(Measure))}.')
    rules = load_rules(source, measure)
    if locked:
        check_lock(rules)
    if examples:
        Ruleset(rules).check_examples()
    return rules


def data_of(rules: Rules, side: Side, given: Data | None) -> Data | None:
    """An argument overrides the path in the rules."""
    return (rules.gold if side == "gold" else rules.predictions).path if given is None else given


def required_data(rules: Rules, side: Side, given: Data | None) -> Data:
    if (data := data_of(rules, side, given)) is None:
        raise EvalreglesError(
            f"No {side} to read. Give it as an argument, or as `path` under [{side}] in the rules."
        )
    return data


def side_of_lone_argument(source: RulesSource, argument: str) -> Side:
    """The one that the rules don't name."""
    tables = [file.table for file in read_rule_files(source)]
    named = {
        side for side in get_args(Side) for t in tables if isinstance(t.get(side), dict) and "path" in t[side]
    }
    if len(named) == 2:
        raise EvalreglesError(
            f"{argument}: the rules name both the gold and the predictions, so this could replace either. "
            f"Write `--gold {argument}` or `--predictions {argument}`."
        )
    return "predictions" if "gold" in named else "gold"


def open_data(
    session: Session, gold: Data | None, systems: Sequence[Data], locked: bool, by: Sequence[str] = ()
) -> Join:
    join = session.open(required_data(session.rules, "gold", gold), systems, by)
    if locked:
        is_pinned = gold is None or _is_the_gold_of(session.rules, join)
        check_lock(session.rules, join.readers, join.gold.index.content_hash() if is_pinned else None)
    session.index()
    return join


def tag_names(by: str | Sequence[str]) -> list[str]:
    return list(dict.fromkeys([by] if isinstance(by, str) else by))


def slicings_of(join: Join, rules: Rules, rows: StoredRows, by: Sequence[str]) -> list[Slicing]:
    record = join.gold.index.record(join.gold.scored[0])[1] if by else {}
    return slicings(rows, by, [*rules.gold.tags, *(record if isinstance(record, dict) else ())])


def check_ratio(name: str, ratio: float | None, example: str) -> None:
    if ratio is not None and not 0 <= ratio <= 1:
        raise EvalreglesError(f"`{name}` is a ratio from 0 to 1, such as {example}, not {ratio}.")


def _is_the_gold_of(rules: Rules, join: Join) -> bool:
    try:
        named = sources_of(rules.gold.path, []) if rules.gold.path else []
    except EvalreglesError:  # a glob that matches nothing
        return False
    return are_the_same_files(named, [part.store.name for part in join.gold.index.inputs])
