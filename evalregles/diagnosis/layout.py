"""The keys of `[gold]` and `[predictions]` that unknown files need: for `init`, and as hints."""

import re
from typing import Any

from evalregles.base.language import say
from evalregles.base.limits import RECORD_BYTES
from evalregles.base.paths import inline_toml
from evalregles.base.problems import EvalreglesError
from evalregles.diagnosis.hints import Hint
from evalregles.inputs.finding.layout import key_path_of
from evalregles.inputs.finding.locating import Locator
from evalregles.inputs.finding.values import is_too_deep
from evalregles.inputs.inference.gold import GOLD_NAMES, guess_gold
from evalregles.inputs.inference.ids import guess_join
from evalregles.inputs.inference.predictions import RecordPair, guess_predictions
from evalregles.inputs.inference.sample import sample_of
from evalregles.inputs.joining.join import Join
from evalregles.inputs.reading.lines import ENVELOPE, Unreadable
from evalregles.rules.inputs import InputSettings
from evalregles.rules.resolve import load_rules
from evalregles.running.session import Session

PAIRS_FOR_INIT, PAIRS_FOR_HINTS = 200, 20
LONGEST_FOR_HINTS = 2**21  # bytes of a record; guessing reads every text in it
Tables = dict[str, dict[str, Any]]


def completed_tables(known: Tables) -> Tables:
    """Each table has a `path`. The keys that they already have are kept."""
    gold_sample = sample_of(known["gold"])
    gold, given = guess_gold(gold_sample, known["gold"]), dict(known.get("predictions", {}))
    if "path" not in given:
        has_ids = "id" in gold or gold_sample.names
        return {"gold": gold, "predictions": given if has_ids else given | {"join": "position"}}
    sample = sample_of(given)
    guess_join(gold_sample, gold, sample, given)
    if any(type(record) is str for record in sample.records):
        given.setdefault("decode", True)
    # The guesses need whole records, whatever `duplicates` will say of them.
    trial = {"gold": gold, "predictions": {"values": [], "duplicates": "last"} | given}
    with Session(load_rules(trial), 1, None, None) as session:
        join = session.open(gold["path"], [given["path"]])
        session.index()
        paths = list(map(key_path_of, InputSettings.of(given).places_of_values()))
        guessed = guess_predictions(_some_pairs(join, PAIRS_FOR_INIT), paths)
    if not guessed:
        raise EvalreglesError(
            f"{given['path']}: nothing in its records has the gold's keys or values. Check that it is "
            "the right "
            "file, or write `values` under [predictions] in the rules file, and run `init` again."
        )
    return {"gold": gold, "predictions": given | {key: v for key, v in guessed.items() if key not in given}}


def layout_hints(join: Join) -> list[Hint]:
    """Another `values`, or `unwrap`, when the records fit the gold better that way."""
    layout, pairs = join.runs[0].index.inputs[0].layout, _some_pairs(join, PAIRS_FOR_HINTS, LONGEST_FOR_HINTS)
    guessed, hints = guess_predictions(pairs, []), []
    best = InputSettings.of(guessed).places_of_values()
    current = [layout.written(path) for path in (layout.values, *layout.fallbacks)]

    def hint(message: str, *keys: str) -> Hint:
        lines = [f"{key} = {inline_toml(guessed[key])}" for key in keys if key in guessed]
        return Hint(
            None, "", "", keys[0], len(pairs), len(pairs), message, "\n".join(["[predictions]", *lines]), []
        )

    if (
        best
        and key_path_of(best[0]) not in current
        and not any(re.fullmatch(GOLD_NAMES, str(k)) for k in key_path_of(best[0]))
    ):
        hints.append(
            hint(say("The predictions seem to have their values in another place."), "values", "decode")
        )
    if "unwrap" in guessed and not layout.settings.unwrap:
        hints.append(hint(say("The predicted values seem to come wrapped in objects."), "unwrap"))
    return hints


def _some_pairs(join: Join, count: int, longest: int = RECORD_BYTES) -> list[RecordPair]:
    """Spread over the gold, each with its record in the first run."""
    run, scored, pairs = join.runs[0], join.gold.scored, []
    answered = [n for n in scored if run.record_for[n] >= 0]
    for number in answered[:: -(-len(answered) // count)]:
        if max(join.gold.index.lengths[number], run.index.lengths[run.record_for[number]]) > longest:
            continue
        layout, record = join.gold.index.record(number)
        [expected] = Locator(layout).values([record])
        if type(expected) is dict:
            expected = {
                k: v for k, v in expected.items() if (*layout.values, k) not in (layout.id, layout.type)
            }
        layout, record = run.index.record(run.record_for[number])
        if (
            type(expected) in (dict, list)
            and not isinstance(record, Unreadable)
            and not is_too_deep(expected)
        ):
            pairs.append(RecordPair(expected, record[ENVELOPE] if layout.enveloped else record))
    return pairs
