"""A first rules file, drawn from the gold. It guesses nothing that the data leaves open."""

import os
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import tomli_w

from evalregles.auditing.hints import is_blind, suggested_options
from evalregles.base.paths import inline_toml
from evalregles.commands.setup import compile_rules
from evalregles.comparing.columns import descend
from evalregles.comparing.place import Place
from evalregles.comparing.ruleset import Ruleset
from evalregles.hooks.registry import registry
from evalregles.inputs.inference.keys import guess_layout
from evalregles.rules.model import FieldPath, table_path
from evalregles.scoring.session import Session
from evalregles.scoring.verdicts import Judgement
from evalregles.steps.chain import BadOptions

SAMPLED = 2000
PROBED = 100
MOST_KEYS = 50  # inside a field; an object with more is a mapping, whose keys are data
HEADER = """\
# Drawn from the gold by `evalregles init`. Read each reason, and delete what you would not sign.
# Add the predictions as an argument, or as `path` under [predictions].
"""
NO_ID = (
    "# No id was found, so predictions must come in the gold's order. If there is one, "
    "set `id` and remove `join`.\n"
)


class Seen:
    """What the gold holds at one path."""

    def __init__(self) -> None:
        self.values: dict[tuple[type, Any], Any] = {}
        self.has_lists = False
        self.objects = 0
        self.keys: Counter[str] = Counter()

    def add(self, scalars: list[Any], lists: list[Any], objects: list[Any]) -> None:
        room = max(0, SAMPLED - len(self.values))
        self.values.update(((type(value), value), value) for value in scalars[:room])
        self.has_lists, self.objects = self.has_lists or bool(lists), self.objects + len(objects)
        self.keys.update(chain.from_iterable(objects))


Survey = dict[tuple[str | None, FieldPath], Seen]


def draft_rules(gold: Path, target: Path) -> str:
    layout, header = guess_layout(str(gold)), HEADER
    rules: dict[str, Any] = {"gold": {key: value for key, value in layout.items() if value is not None}}
    if layout.get("id", "") is None:
        rules["predictions"], header = {"join": "position"}, HEADER + NO_ID
    ruleset = compile_rules(rules)
    seen = _survey(ruleset, gold)
    relative = Path(os.path.relpath(gold.resolve(), target.resolve().parent))
    rules["gold"] = {"path": relative.as_posix(), **rules["gold"]}
    is_typed = any(kind for kind, _ in seen)
    for (kind, path), own in seen.items():
        is_mapping = any(len(seen[kind, path[:depth]].keys) > MOST_KEYS for depth in range(1, len(path)))
        # The rule of untyped documents would reach the typed ones too.
        if not is_mapping and (kind or not is_typed) and (rule := _rule(ruleset.place(kind, path), own)):
            table = rules
            for key in table_path(kind, path):
                table = table.setdefault(key, {})
            table |= rule
    return header + "\n" + tomli_w.dumps(rules)


def _survey(ruleset: Ruleset, gold: Path) -> Survey:
    seen: Survey = {}

    def look(runs: list[Judgement], first: int) -> None:
        for kind, rows in runs[0].groups.items():
            records = [runs[0].answers.expected[row] for row in rows]
            for place, *found in descend(ruleset.place(kind), records):
                seen.setdefault((kind, place.path), Seen()).add(*found)

    with Session(ruleset, 1, None, None) as session:
        session.open(gold, [])
        list(session.results(look))
    return seen


def _rule(place: Place, seen: Seen) -> dict[str, Any]:
    rule: dict[str, Any] = {}
    reasons = []
    if seen.has_lists:
        rule["mode"] = "set"
        reasons.append('A list, whose order is ignored: use "ordered" if it matters.')
    if any(count < seen.objects for count in seen.keys.values()) and (
        len(seen.keys) <= MOST_KEYS or not place.path
    ):
        rule["keys"] = list(seen.keys)
        reasons.append("The gold omits empty keys; listing them makes an invented value an error.")
    if found := _step(place, list(seen.values.values())):
        rule["normalise"] = [found[0], "text"]
        reasons.append(found[1])
    return rule | {"reason": " ".join(reasons)} if rule else {}


def _step(place: Place, values: list[Any]) -> tuple[Any, str] | None:
    """The installed step that reads most of these values, and why."""
    best, most = None, 0
    for name, installed in sorted(registry().normalisers.items()):
        choices = suggested_options(installed, values) if values else []
        if not choices:
            continue
        try:
            sure: Mapping[str, Any] = {
                k: v for k, v in choices[0].items() if all(c.get(k) == v for c in choices)
            }
            step, likeliest = (place.builder.step(installed, options) for options in (sure, choices[0]))
        except BadOptions:
            continue
        read = sum(likeliest.read(value) is not None for value in values)
        changed = Place(
            place.rule.changed((), normalise=(step, *place.rule.normalise)), place.builder, place.path
        )
        if (best is None or read > most) and not is_blind(changed, values[:PROBED]):
            reason = f"{installed.plugin.summary}: the gold's values look like these."
            if len(choices) > 1:
                reason += f" They fit {' and '.join(map(inline_toml, choices))} alike: add the right one."
            elif not read and (needed := installed.plugin.example_options):
                reason += f" It reads none of them until you add options such as {inline_toml(needed)}."
            best, most = (step.written() if step.options else name, reason), read
    return best
