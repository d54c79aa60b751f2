"""A first rules file, drawn from the data. It guesses nothing that the data leaves open."""

from collections.abc import Mapping
from typing import Any

import tomli_w

from evalregles.auditing.vocabulary import is_usual_blank
from evalregles.base import jsonio
from evalregles.base.merging import Mergeable
from evalregles.base.paths import inline_toml
from evalregles.comparing.columns.bulk import Level, levels_of
from evalregles.comparing.compiled import CompiledRule
from evalregles.diagnosis.layout import Tables
from evalregles.diagnosis.safety import is_safe, permitted_steps, suggested_options
from evalregles.rules.model import table_path
from evalregles.rules.resolve import load_rules
from evalregles.running.session import Session
from evalregles.scoring.columns import FAILED
from evalregles.scoring.run import ScoredRun
from evalregles.scoring.tally import PathKey
from evalregles.steps.chain import BadOptions

SAMPLED = 2000
PROBED = 40
LONGEST_BLANK = 16
BLANKS_SOUGHT_IN = 50_000  # fields
SPARSE = 0.3  # the share of fields without a value from which accuracy says little
HEADER = "# Drawn from the data by `evalregles init`. Read each reason, and delete what you would not sign.\n"
NO_PREDICTIONS = "# Add the predictions as an argument, or as `path` under [predictions].\n"
NO_ID = (
    "# No id was found, so predictions must come in the gold's order. If there is one, "
    "set `id` and remove `join`.\n"
)


class Seen(Mergeable):
    """What the gold holds at one path."""

    values: list[Any] = []  # noqa: RUF012
    lists: int = 0
    objects: int = 0


class Survey:
    """It is its own task, since drafting runs in one process."""

    keeps_right = False

    def __init__(self) -> None:
        self.paths: dict[PathKey, Seen] = {}
        self.fields = self.filled = 0
        self.blanks: dict[str, Any] = {}

    def task(self) -> "Survey":
        return self

    def __call__(self, runs: list[ScoredRun]) -> ScoredRun:
        return runs[0]

    def add(self, run: ScoredRun) -> None:
        for field in run.scored_fields:
            self.fields += len(run.by_type[field.type])
            self.filled += sum(value not in (None, "", [], {}) for value in field.column.expected)
            for level in levels_of(field.rule, field.column.expected):
                seen = self.paths.setdefault(PathKey(field.type, level.rule.path), Seen())
                room = max(0, SAMPLED - len(seen.values))
                seen.merge(Seen(level.scalars.values[:room], len(level.lists), len(level.objects)))
                self._note_blanks(level)
            for level in levels_of(field.rule, [v for v in field.column.predicted if v is not FAILED]):
                self._note_blanks(level)

    def _note_blanks(self, level: Level) -> None:
        """Only those that no field could mean as an answer: "NA" is a country, and "none" an allergy."""
        if self.fields > BLANKS_SOUGHT_IN:
            return
        texts = {v.strip() for v in level.written if type(v) is str and len(v) <= LONGEST_BLANK}
        blanks: list[Any] = [text for text in texts if is_usual_blank(text, is_in_gold=True)]
        blanks += [empty for empty in (list[Any](), dict[str, Any]()) if empty in level.written]
        self.blanks |= {jsonio.show(blank): blank for blank in blanks}

    def calls_for_f1(self) -> bool:
        is_nested = any(len(where.path) > 1 for where in self.paths)
        return is_nested or self.filled <= (1 - SPARSE) * self.fields


def draft_rules(tables: Tables, written: Tables) -> str:
    """`tables` say how to read the data from here, and `written` is the same for the rules file."""
    given = tables["predictions"]
    with Session(load_rules(tables), 1, None, None) as session:
        session.open(tables["gold"]["path"], [given["path"]] if "path" in given else [])
        session.index()
        ruleset, survey = session.run(Survey)
    header = HEADER + NO_PREDICTIONS * ("path" not in given) + NO_ID * (given.get("join") == "position")
    rules: dict[str, Any] = {side: table for side, table in written.items() if table}
    if survey.calls_for_f1():
        rules["measure"] = "f1"
    if survey.blanks:
        nulls = [survey.blanks[key] for key in sorted(survey.blanks)]
        rules["document"] = {"nulls": nulls, "reason": "The data has these for no value."}
    is_typed = any(where.type for where in survey.paths)
    for where, seen in survey.paths.items():
        # The rule of untyped documents would reach the typed ones too.
        if (where.type or not is_typed) and (rule := _rule(ruleset.rule(*where), seen)):
            table = rules
            for key in table_path(*where):
                table = table.setdefault(key, {})
            table |= rule
    return header + "\n" + tomli_w.dumps(rules)


def _rule(rule: CompiledRule, seen: Seen) -> dict[str, Any]:
    table: dict[str, Any] = {}
    reasons = []
    if seen.lists:
        table["mode"] = "set"
        reasons.append('A list, whose order is ignored: use "ordered" if it matters.')
    if rule.is_map:
        table["map"] = True
        reasons.append("Its keys seldom recur, so they are data.")
    if step := _step(rule, list({(type(value), value): value for value in seen.values}.values())):
        table["normalise"] = [step[0], "text"]
        reasons.append(step[1])
    return table | {"reason": " ".join(reasons)} if table else {}


def _step(rule: CompiledRule, values: list[Any]) -> tuple[Any, str] | None:
    """The installed step that reads most of these values, and why."""
    best, most = None, 0
    for installed in permitted_steps({}):
        if not (choices := suggested_options(installed, values)):
            continue
        try:
            sure: Mapping[str, Any] = {
                k: v for k, v in choices[0].items() if all(c.get(k) == v for c in choices)
            }
            step, likeliest = (rule.builder.step(installed, options) for options in (sure, choices[0]))
        except BadOptions:
            continue
        read = sum(likeliest.read(value) is not None for value in values)
        changed = rule.with_settings(rule.settings.changed((), normalise=(step, *rule.settings.normalise)))
        if (best is None or read > most) and is_safe(rule, changed, step, values[:PROBED], values):
            reason = f"{installed.plugin.summary}: the gold's values look like these."
            if len(choices) > 1:
                reason += f" They fit {' and '.join(map(inline_toml, choices))} alike: add the right one."
            elif not read and (needed := installed.plugin.example_options):
                reason += f" It reads none of them until you add options such as {inline_toml(needed)}."
            best, most = (step.written(), reason), read
    return best
