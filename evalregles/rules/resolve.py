"""From parsed files to resolved rules, with every problem reported at once."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import structs

from evalregles.base.paths import KeyPath
from evalregles.base.problems import EvalreglesError, did_you_mean
from evalregles.base.validation import Violation, packaged
from evalregles.hooks.registry import YIELDING_NAMES, registry
from evalregles.rules.decisions import read_decisions
from evalregles.rules.files import RulesSource, read_rule_files
from evalregles.rules.inputs import InputSettings
from evalregles.rules.model import (
    EVERY_KEY,
    Declaration,
    FieldPath,
    Measure,
    Origin,
    Rule,
    RuleFile,
    Rules,
)
from evalregles.rules.policy import breaches, merge_policies
from evalregles.steps.chain import BadOptions, Builder, Step, option_violations
from evalregles.steps.matchers import MatcherUse


def load_rules(source: RulesSource, measure: Measure | None = None) -> Rules:
    """`measure` overrides that of the rules."""
    return resolve(read_rule_files(source), measure)


def resolve(files: list[RuleFile], measure: Measure | None = None) -> Rules:
    rules = _Resolver(files).rules()
    return structs.replace(rules, measure=measure or rules.measure)


def refuse(problems: list[str]) -> None:
    if problems := list(dict.fromkeys(problems)):
        heading = [f"The rules have {len(problems)} problems:"] if len(problems) > 1 else []
        raise EvalreglesError("\n  ".join(heading + problems))


class _Resolver:
    """It notes each problem and carries on, so that one run names them all."""

    def __init__(self, files: list[RuleFile]) -> None:
        self.files, self.builder = files, Builder()
        self.problems: list[str] = []
        self.built: dict[Origin, tuple[Step, ...] | tuple[MatcherUse, ...]] = {}  # each `normalise`, `accept`
        self.tables = [(self._checked(file), Origin(file.name, (), file is not files[-1])) for file in files]
        self.chains = {
            name: (chain, origin.at("chains", name))
            for table, origin in self.tables
            for name, chain in table.get("chains", {}).items()
        }
        self.judges = {
            name: (judge, origin.at("judges", name))
            for table, origin in self.tables
            for name, judge in table.get("judges", {}).items()
        }
        self.declarations = [
            declaration for table, origin in self.tables for declaration in _declarations(table, origin)
        ]

    def rules(self) -> Rules:
        for name, (chain, origin) in self.chains.items():
            if name in registry().normalisers and name not in YIELDING_NAMES:
                self._report(origin, "a step already has this name. Rename the chain.")
            self._steps(chain, origin, [], (name,))
        for declaration in self.declarations:
            if (written := declaration.table.get("normalise")) is not None:
                origin = declaration.origin.at("normalise")
                self.built[origin] = tuple(self._steps(written, origin, [], ()))
            if (written := declaration.table.get("accept")) is not None:
                origin = declaration.origin.at("accept")
                self.built[origin] = tuple(self._matchers(written, origin))
        self._check_judges()
        for declaration in self.declarations:
            self._check_table(declaration)
        default = Rule(normalise=tuple(self._steps(["text"], Origin("default"), [], ())))
        shared = [d for d in self.declarations if d.type is None]
        types = {
            name: self._rule(default, shared + [d for d in self.declarations if d.type == name])
            for name in dict.fromkeys(d.type for d in self.declarations if d.type is not None)
        }
        policy, loosened = merge_policies(self.tables)
        decisions = self._last("decisions", [])
        rules = Rules(
            files=self.files,
            document=self._rule(default, shared),
            types=types,
            gold=self._side("gold"),
            predictions=self._side("predictions"),
            policy=policy,
            declarations=self.declarations,
            builder=self.builder,
            measure=self._last("measure", "accuracy"),
            judges={name: table for name, (table, _) in self.judges.items()},
            decisions=read_decisions(self.files, [decisions] if isinstance(decisions, str) else decisions),
        )
        refuse([*self.problems, *loosened, *breaches(rules)])
        return rules

    def _last(self, key: str, default: Any) -> Any:
        """A top-level key, from the last file that sets it."""
        return next((table[key] for table, _ in reversed(self.tables) if key in table), default)

    def _report(self, origin: Origin, problem: str) -> None:
        self.problems.append(f"{origin}: {problem}")

    def _report_options(self, origin: Origin, name: str, violations: Iterable[Violation]) -> None:
        for path, why in violations:
            self._report(origin.at(*path), f"{name}: {why}")

    def _checked(self, file: RuleFile) -> dict[str, Any]:
        """The file less what its schema refuses, so that the rest can still be checked."""
        violations = packaged("rules").violations(file.table)
        for path, why in violations:
            self._report(Origin(file.name, path), why)
        return _without(file.table, {path for path, _ in violations}, ()) if violations else file.table

    def _steps(
        self, chain: list[Any], origin: Origin, steps: list[Step], within: tuple[str, ...]
    ) -> list[Step]:
        """Appends a chain to `steps`. `within` names the chains that are being expanded around it."""
        installed = registry().normalisers
        for index, written in enumerate(chain):
            options = dict(written) if isinstance(written, dict) else {"use": written}
            name = options.pop("use", None)
            is_chain = name in YIELDING_NAMES and name in self.chains and name not in within and not options
            if name in installed and not is_chain:
                try:
                    steps.append(self.builder.step(installed[name], options, tuple(steps)))
                except BadOptions as bad:
                    self._report_options(origin.at(index), name, bad.violations)
            elif name in within:
                self._report(origin.at(index), f'the chain "{name}" contains itself.')
            elif name in self.chains and options:
                self._report(origin.at(index), f'"{name}" is a chain, and takes no options.')
            elif name in self.chains:
                self._steps(*self.chains[name], steps, (*within, name))
            elif name is not None:
                self._report(origin.at(index), registry().unknown("step", name, [*installed, *self.chains]))
        return steps

    def _matchers(self, written: list[Any], origin: Origin) -> Iterator[MatcherUse]:
        installed = registry().matchers
        for index, use in enumerate(written):
            options = dict(use) if isinstance(use, dict) else {"use": use}
            if (name := options.pop("use", None)) is None:  # the schema has refused it
                continue
            if name not in installed:
                self._report(origin.at(index), registry().unknown("matcher", name, list(installed)))
                continue
            try:
                yield MatcherUse(installed[name], options)
            except BadOptions as bad:
                self._report_options(origin.at(index), name, bad.violations)

    def _check_judges(self) -> None:
        """Without building them, which would load a model."""
        installed = registry().judges
        for table, origin in self.judges.values():
            options = dict(table)
            if (name := options.pop("use", None)) in installed:
                self._report_options(origin, name, option_violations(installed[name].plugin, options))
            elif name is not None:
                self._report(origin.at("use"), registry().unknown("judge", name, list(installed)))

    def _check_table(self, declaration: Declaration) -> None:
        table, origin = declaration.table, declaration.origin
        if (name := table.get("similarity")) and name not in registry().similarities:
            known = list(registry().similarities)
            self._report(origin.at("similarity"), registry().unknown("similarity", name, known))
        if (name := table.get("judge")) and name not in self.judges:
            self._report(
                origin.at("judge"), f"there is no table [judges.{name}].{did_you_mean(name, self.judges)}"
            )
        if _lacks_a_reason(table):
            self._report(origin.at("waive"), "a waiver needs a `reason` beside it.")
        for key in sorted(table):
            if key == "weight" and len(declaration.path) > 1:
                self._report(origin.at(key), "only a top-level field has a verdict. Move this key there.")
            if key in ("ignore", "split", "unique", "pair_by", "as_list", "aliases") and not declaration.path:
                fix = "List the types to score in `only`." if key == "ignore" else "Move this key to a field."
                self._report(
                    origin.at(key), f"this key is not inherited, and cannot apply to a record. {fix}"
                )

    def _rule(self, parent: Rule, declarations: list[Declaration], depth: int = 0) -> Rule:
        """Later declarations win, key by key; what none sets is inherited."""
        settings: dict[str, Any] = {}
        origins: dict[str, Origin] = {}
        inner: dict[str, list[Declaration]] = {}
        for declaration in declarations:
            if len(declaration.path) > depth:
                inner.setdefault(declaration.path[depth], []).append(declaration)
                continue
            for key, value in declaration.table.items():
                origins[key] = declaration.origin.at(key)
                settings[key] = self.built.get(origins[key], value)
        rule = parent.handed_down(**settings, origins=origins)
        if "threshold" in settings and rule.similarity is None and not inner:
            self._report(origins["threshold"], 'it needs a `similarity`, such as "levenshtein".')
        rule = structs.replace(
            rule, fields={name: self._rule(rule, inner[name], depth + 1) for name in inner}
        )
        self._check_key_names(rule)
        return rule

    def _check_key_names(self, rule: Rule) -> None:
        fields, origins = rule.fields, rule.origins
        names_a_field = any(name != EVERY_KEY or field.ignore for name, field in fields.items())
        if rule.map and (rule.keys or rule.pair_by or names_a_field):
            advice = f'Put the rule of its values under `fields."{EVERY_KEY}"`.'
            self._report(origins["map"], f"the keys of a map are data, so no rule can name one. {advice}")
        spellings = [*fields, *(alias for inner in fields.values() for alias in inner.aliases)]
        for field in fields.values():
            for alias in (alias for alias in field.aliases if spellings.count(alias) > 1):
                self._report(field.origins["aliases"], f'"{alias}" already names a key here. Keep one.')
        for key in rule.pair_by:
            if (rule.keys and key not in rule.keys) or (key in fields and fields[key].ignore):
                self._report(origins["pair_by"], f'"{key}" is not scored, so items cannot be paired by it.')
                break

    def _side(self, side: str) -> InputSettings:
        settings: dict[str, Any] = {}
        for table, origin in self.tables:
            written = table.get(side, {})
            settings |= written
            for key, problem in _reading_problems(written):
                self._report(origin.at(side, key), problem)
        return InputSettings.of(settings)


def _lacks_a_reason(table: dict[str, Any]) -> bool:
    return bool(table.get("waive")) and not table.get("reason", "").strip()


def _reading_problems(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if _lacks_a_reason(settings):
        yield "waive", "a waiver needs a `reason` beside it."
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
    def within(
        document_type: str | None, path: FieldPath, rule: dict[str, Any], at: Origin
    ) -> Iterator[Declaration]:
        yield Declaration(
            document_type, path, {key: value for key, value in rule.items() if key != "fields"}, at
        )
        for name, inner in rule.get("fields", {}).items():
            yield from within(document_type, (*path, name), inner, at.at("fields", name))

    if "document" in table:
        yield from within(None, (), table["document"], origin.at("document"))
    for name, rule in table.get("fields", {}).items():
        yield from within(None, (name,), rule, origin.at("fields", name))
    for name, rule in table.get("types", {}).items():
        yield from within(name, (), rule, origin.at("types", name))


def _without(value: Any, refused: set[KeyPath], path: KeyPath) -> Any:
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
