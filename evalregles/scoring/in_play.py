"""The rules for documents that come one at a time, and so may have keys that the gold never showed."""

from collections.abc import Callable, Set

from msgspec import structs

from evalregles.base.language import say
from evalregles.base.problems import EvalreglesError, did_you_mean, some
from evalregles.comparing.compiled import CompiledRule
from evalregles.comparing.ruleset import Ruleset, Shapes
from evalregles.comparing.shape import Shape, shape_of_records
from evalregles.inputs.finding.values import Values
from evalregles.rules.model import Rule, Rules


class KeysInPlay:
    """Those of the gold, plus the document's own. A type that has no gold scores every predicted key."""

    def __init__(self, rules: Rules, shapes: Shapes) -> None:
        self.rules, self.shapes = rules, shapes
        self._with_gold = Ruleset(rules, shapes, with_rulings=True)
        self._without_gold = Ruleset(_scoring_every_key(rules))
        self.book = self._without_gold.book = self._with_gold.book
        self._compiled: set[CompiledRule] = set()

    def ruleset(self, document_type: str | None) -> Ruleset:
        """Compiled once. It will do for a document whose keys the gold has."""
        if self.shapes and document_type not in self.shapes and document_type not in self.rules.types:
            known = sorted(filter(None, {*self.shapes, *self.rules.types}))
            template = 'Neither the gold nor the rules have the type "{name}". They have {types}.{advice}'
            advice = did_you_mean(str(document_type), known)
            raise EvalreglesError(say(template, name=document_type, types=some(known), advice=advice))
        ruleset = self._with_gold if document_type in self.shapes else self._without_gold
        self._compiled.add(ruleset.rule(document_type))
        return ruleset

    def including(self, document_type: str | None, expected: Values) -> Ruleset:
        """As if this document were in the gold. What it adds is not kept, so no call changes another."""
        ruleset, shape = self.ruleset(document_type), Shape()
        known = self.shapes.get(document_type, Shape())
        own = shape_of_records(self.rules.of_type(document_type), [expected])
        if document_type in self.shapes and known.covers(own):
            return ruleset
        shape.merge(known)
        shape.merge(own)
        widened = Ruleset(ruleset.rules, {**ruleset.shapes, document_type: shape})
        widened.book = self.book
        return widened

    def size(self) -> int:
        """How many rules are compiled: each new key of an answer adds one."""
        return sum(map(_size, self._compiled))


def type_finder(shapes: Shapes) -> Callable[[Set[str]], str | None]:
    """From a document's keys to the type of the gold that has the most of them."""
    if len(shapes) < 2:
        only = next(iter(shapes), None)
        return lambda keys: only
    keys_by_type = {name: shape.all_keys() for name, shape in shapes.items()}

    def type_of(keys: Set[str]) -> str | None:
        shared = {name: len(known & keys) for name, known in keys_by_type.items()}
        most = max(shared.values())
        best = [name for name, count in shared.items() if count == most]
        if len(best) > 1 and None not in best:
            template = "The keys of `expected` fit several types of the gold: {types}. Give `type=`."
            raise EvalreglesError(say(template, types=some(best)))
        return None if len(best) > 1 else best[0]

    return type_of


def _size(rule: CompiledRule) -> int:
    inside = [*rule.fields.values(), *filter(None, [vars(rule).get("item")])]
    return 1 + sum(map(_size, inside))


def _scoring_every_key(rules: Rules) -> Rules:
    if rules.gold.omitted == "unannotated":
        return rules
    return structs.replace(
        rules,
        document=_without_free_keys(rules.document),
        types={name: _without_free_keys(rule) for name, rule in rules.types.items()},
        gold=rules.gold.changed(omitted="unannotated"),  # each document's own keys are in play
    )


def _without_free_keys(rule: Rule) -> Rule:
    """`extra = "error"`, except where the rules say which keys count."""
    fields = {key: _without_free_keys(rule.field(key)) for key in (*rule.fields, *(rule.keys or ()))}
    is_said = rule.keys is not None or "extra" in rule.origins
    return structs.replace(rule, fields=fields, extra=rule.extra if is_said else "error")
