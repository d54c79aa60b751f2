"""From parsed files to resolved rules, with every problem reported at once."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.base.validation import packaged
from evalregles.hooks.registry import registry
from evalregles.rules.files import RulesSource, read_rule_files
from evalregles.rules.inputs import InputSettings
from evalregles.rules.model import Declaration, FieldPath, Origin, Rule, RuleFile, Rules
from evalregles.rules.policy import breaches, merge_policies
from evalregles.steps.chain import BadOptions, Builder, Step


def load_rules(source: RulesSource) -> Rules:
    return resolve(read_rule_files(source))


def resolve(files: list[RuleFile]) -> Rules:
    return _Resolver(files).rules()


def refuse(problems: list[str]) -> None:
    if problems := list(dict.fromkeys(problems)):
        heading = [f"The rules have {len(problems)} problems:"] * (len(problems) > 1)
        raise EvalreglesError("\n  ".join(heading + problems))


class _Resolver:
    def __init__(self, files: list[RuleFile]) -> None:
        self.files, self.builder = files, Builder()
        self.problems: list[str] = []
        self.tables = [(self._checked(file), Origin(file.name, (), file is not files[-1])) for file in files]
        self.chains = {
            name: (chain, origin.at("chains", name))
            for table, origin in self.tables
            for name, chain in table.get("chains", {}).items()
        }
        self.declarations = [found for table, origin in self.tables for found in _declarations(table, origin)]

    def rules(self) -> Rules:
        for name, (chain, origin) in self.chains.items():
            if name in registry().normalisers:
                self._report(origin, "a step already has this name. Rename the chain.")
            self._steps(chain, origin, [], (name,))
        chains = {
            found.origin: tuple(self._steps(found.table["normalise"], found.origin.at("normalise"), [], ()))
            for found in self.declarations
            if "normalise" in found.table
        }
        for found in self.declarations:
            self._check_table(found)
        default = Rule(normalise=tuple(self._steps(["text"], Origin("default"), [], ())))
        shared = [found for found in self.declarations if found.type is None]
        names = dict.fromkeys(found.type for found in self.declarations if found.type is not None)
        types = {
            name: self._rule(default, shared + [d for d in self.declarations if d.type == name], 0, chains)
            for name in names
        }
        policy, loosened = merge_policies(self.tables)
        document = self._rule(default, shared, 0, chains)
        gold, predictions = self._side("gold"), self._side("predictions")
        rules = Rules(self.files, document, types, gold, predictions, policy, self.declarations, self.builder)
        refuse([*self.problems, *loosened, *breaches(rules)])
        return rules

    def _report(self, origin: Origin, problem: str) -> None:
        self.problems.append(f"{origin}: {problem}")

    def _checked(self, file: RuleFile) -> dict[str, Any]:
        """The file less what its schema refuses, so that the rest can still be checked."""
        violations = packaged("rules").violations(file.table)
        for path, why in violations:
            self._report(Origin(file.name, path), why)
        return _without(file.table, {path for path, _ in violations}, ()) if violations else file.table

    def _steps(
        self, chain: list[Any], origin: Origin, steps: list[Step], within: tuple[str, ...]
    ) -> list[Step]:
        installed = registry().normalisers
        for index, written in enumerate(chain):
            options = dict(written) if isinstance(written, dict) else {"use": written}
            name = options.pop("use", None)
            if name in installed:
                try:
                    steps.append(self.builder.step(installed[name], options, tuple(steps)))
                except BadOptions as bad:
                    for path, why in bad.violations:
                        self._report(origin.at(index, *path), f"{name}: {why}")
            elif name in within:
                self._report(origin.at(index), f'the chain "{name}" contains itself.')
            elif name in self.chains and options:
                self._report(origin.at(index), f'"{name}" is a chain, and takes no options.')
            elif name in self.chains:
                self._steps(*self.chains[name], steps, (*within, name))
            elif name is not None:
                self._report(origin.at(index), registry().unknown("step", name, [*installed, *self.chains]))
        return steps

    def _check_table(self, found: Declaration) -> None:
        table, origin = found.table, found.origin
        if (name := table.get("similarity")) and name not in registry().similarities:
            known = list(registry().similarities)
            self._report(origin.at("similarity"), registry().unknown("similarity", name, known))
        if table.get("waive") and "reason" not in table:
            self._report(origin.at("waive"), "a waiver needs a `reason` beside it.")
        for key in sorted(table):
            if key in ("weight", "minimum") and len(found.path) > 1:
                self._report(origin.at(key), "only a top-level field has a verdict. Move this key there.")
            if key in ("ignore", "split", "unique") and not found.path:
                fix = "List the types to score in `only`." if key == "ignore" else "Move this key to a field."
                self._report(
                    origin.at(key), f"this key is not inherited, and cannot apply to a record. {fix}"
                )

    def _rule(
        self,
        parent: Rule,
        declarations: list[Declaration],
        depth: int,
        chains: dict[Origin, tuple[Step, ...]],
    ) -> Rule:
        """Later declarations win, key by key; what none sets is inherited."""
        settings: dict[str, Any] = {}
        origins: dict[str, Origin] = {}
        inner: dict[str, list[Declaration]] = {}
        for found in declarations:
            if len(found.path) > depth:
                inner.setdefault(found.path[depth], []).append(found)
                continue
            for key, value in found.table.items():
                settings[key] = chains[found.origin] if key == "normalise" else value
                origins[key] = found.origin.at(key)
        rule = parent.handed_down(**settings, origins=origins)
        if "threshold" in settings and rule.similarity is None and not inner:
            self._report(origins["threshold"], 'it needs a `similarity`, such as "levenshtein".')
        fields = {name: self._rule(rule, found, depth + 1, chains) for name, found in inner.items()}
        return rule.changed((), fields=fields)

    def _side(self, side: str) -> InputSettings:
        settings: dict[str, Any] = {}
        for table, origin in self.tables:
            own = table.get(side, {})
            settings |= own
            for key, problem in _reading_problems(own):
                self._report(origin.at(side, key), problem)
        return InputSettings.of(settings)


def _reading_problems(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    try:
        if re.compile(settings.get("id_pattern", "")).groups > 1:
            yield "id_pattern", "it has several groups. Write the others as (?:…)."
    except re.error as error:
        yield "id_pattern", f"not a valid regex: {error}."
    try:
        codecs.lookup(settings.get("encoding", "utf-8"))
        "".encode(settings.get("encoding", "utf-8"))
    except (LookupError, ValueError):
        yield "encoding", 'unknown encoding. Give a Python codec name, such as "utf-8" or "cp1252".'
    formats = [*registry().readers, "folder"]
    if settings.get("format", "folder") not in formats:
        yield "format", registry().unknown("format", settings["format"], formats)
    if len(set(settings.get("rename", {}).values())) < len(settings.get("rename", {})):
        yield "rename", "two keys get the same name. Keep one."


def _declarations(table: dict[str, Any], origin: Origin) -> Iterator[Declaration]:
    def within(kind: str | None, path: FieldPath, rule: dict[str, Any], at: Origin) -> Iterator[Declaration]:
        yield Declaration(kind, path, {key: value for key, value in rule.items() if key != "fields"}, at)
        for name, inner in rule.get("fields", {}).items():
            yield from within(kind, (*path, name), inner, at.at("fields", name))

    if "document" in table:
        yield from within(None, (), table["document"], origin.at("document"))
    for name, rule in table.get("fields", {}).items():
        yield from within(None, (name,), rule, origin.at("fields", name))
    for name, rule in table.get("types", {}).items():
        yield from within(name, (), rule, origin.at("types", name))


def _without(value: Any, refused: set[Any], path: tuple[Any, ...]) -> Any:
    if isinstance(value, dict):
        return {k: _without(v, refused, (*path, k)) for k, v in value.items() if (*path, k) not in refused}
    if isinstance(value, list):
        # A refused step leaves a blank, so that those after it keep their numbers.
        is_chain = "normalise" in path[-1:] or path[:1] == ("chains",)
        items: list[Any] = [
            {} if (*path, i) in refused else _without(v, refused, (*path, i)) for i, v in enumerate(value)
        ]
        return [item for i, item in enumerate(items) if is_chain or (*path, i) not in refused]
    return value
