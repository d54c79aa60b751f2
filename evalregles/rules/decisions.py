"""Decisions: rulings on pairs of values, and corrections of the gold, read from JSON Lines."""

import glob
import re
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evalregles.base import jsonio
from evalregles.base.hashing import hash_of_bytes
from evalregles.base.paths import is_glob, key_path, natural_order
from evalregles.base.problems import EvalreglesError
from evalregles.base.text import decode_text, label, read_bytes
from evalregles.base.validation import packaged
from evalregles.hooks.registry import registry
from evalregles.rules.files import UNNAMED
from evalregles.rules.model import Decision, Decisions, Rule, RuleFile, Rules

FIX = "Mend this line, or remove it."
JUDGED = ".judged.jsonl"


def judged_path(rules: Rules) -> Path | None:
    """`cv.judged.jsonl` for `cv.toml`. Rules given as a dict have none."""
    return _judged_path(rules.files[-1])


def fingerprint(judges: Mapping[str, Any], rule: Rule) -> str | None:
    """Differs once the rule's judge, or its question, has changed."""
    if not rule.judge:
        return None
    table = judges.get(rule.judge, {})
    installed = registry().judges.get(table.get("use", ""))
    tuning = installed.plugin.tuning if installed else ()
    settings = {key: value for key, value in table.items() if key not in tuning}
    return hash_of_bytes(jsonio.canonical([settings, rule.question]).encode())[:12]


def without_cut_line(content: bytes) -> bytes:
    """A run of `judge` that was killed may have written only the start of its last ruling."""
    last = content.rpartition(b"\n")[2]
    if last.startswith(b"{") and b"\0" not in last[:2]:  # not UTF-16
        try:
            jsonio.loads(last)
        except (ValueError, RecursionError):
            return content.removesuffix(last)
    return content


def without_indexes(path: str) -> str:
    """The path of a place: `lines[2].price` is at `lines.price`."""
    return re.sub(r"\[\d*\]", "", path) if "[" in path else path


def value_key(value: Any) -> Hashable:
    """Equal for two values that are written alike: true is not 1."""
    return (jsonio.canonical(value),) if isinstance(value, bool | list | dict) else value


def read_decisions(files: list[RuleFile], patterns: list[str]) -> Decisions:
    paths = [path for pattern in patterns for path in _matches(pattern)]
    if (judged := _judged_path(files[-1])) and judged.exists():
        paths.append(judged)
    paths = list({path.resolve(): path for path in paths}.values())
    texts = list(map(_text, paths))
    lines: list[Decision] = []
    for path, text in zip(paths, texts):
        lines += _parsed(str(path), text, len(lines))
    content = "\n".join(line.strip() for text in texts for line in text.split("\n") if line.strip())
    return Decisions(list(map(str, paths)), hash_of_bytes(content.encode()), _standing(lines))


def _text(path: Path) -> str:
    content = read_bytes(path)
    return decode_text(path, without_cut_line(content) if path.name.endswith(JUDGED) else content)


def _judged_path(file: RuleFile) -> Path | None:
    return None if file.name == UNNAMED else Path(file.name.removesuffix(".toml") + JUDGED)


def _matches(pattern: str) -> list[Path]:
    """A glob may match nothing yet."""
    if Path(pattern).exists() or not is_glob(pattern):
        return [Path(pattern)]
    return list(map(Path, sorted(glob.glob(pattern, recursive=True), key=natural_order)))  # noqa: PTH207


def _parsed(name: str, text: str, first: int) -> Iterator[Decision]:
    """Decisions are numbered through all the files, here from `first`."""
    numbered = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    records, schema = [], packaged("decision")
    for number, line in numbered:
        try:
            records.append(jsonio.loads(line))
        except (ValueError, RecursionError) as error:
            raise EvalreglesError(f"{name}, line {number}: {jsonio.why_not_json(error)}. {FIX}") from None
    for position in schema.suspects(records):
        for where, why in schema.violations(records[position])[:1]:
            raise EvalreglesError(
                f"{name}, line {numbered[position][0]}: {key_path(where) + ': ' if where else ''}{why} {FIX}"
            )
    for position, ((number, _), record) in enumerate(zip(numbered, records), first):
        decision = Decision(position, name, number, **record)
        decision.id = None if decision.id is None else label(decision.id)
        decision.path = decision.path and without_indexes(decision.path)
        if decision.verdict == "different" and value_key(decision.expected) == value_key(decision.predicted):
            raise EvalreglesError(
                f"{decision.where}: a value cannot differ from itself. If the gold is wrong, correct it."
            )
        yield decision


def _disagree(first: Decision, second: Decision) -> bool:
    has_one_author = second.judge is not None or (first.by is not None and first.by == second.by)
    if has_one_author:
        return False
    return first.verdict != second.verdict or value_key(first.corrected) != value_key(second.corrected)


def _standing(lines: list[Decision]) -> list[Decision]:
    """One person's later line replaces their earlier one. Two people must agree."""
    last: dict[Hashable, Decision] = {}
    for line in lines:
        subject = (
            (line.place, value_key(line.expected))
            if line.place
            else (line.path, value_key(line.expected), value_key(line.predicted))
        )
        key = line.judge, line.asked, line.type, line.id, subject
        if (earlier := last.get(key)) and _disagree(earlier, line):
            raise EvalreglesError(
                f"Two decisions disagree: {earlier.where} and {line.where}. Agree on one, and remove "
                "the other."
            )
        last[key] = line
    return list(last.values())
