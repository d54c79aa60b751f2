"""A rule compiled for one path of one type of document."""

from collections.abc import Sequence, Set
from functools import cached_property
from typing import Any

from evalregles.base.jsonio import same_as_written
from evalregles.comparing.acceptors import Acceptor, acceptors_in
from evalregles.comparing.normalised import Spelt, WholeList, WholeObject, unspelt
from evalregles.comparing.rulings import NO_RULINGS, Ruled, Rulings
from evalregles.comparing.shape import Shape
from evalregles.comparing.similarity import TextSimilarity
from evalregles.rules.decisions import without_indexes
from evalregles.rules.model import ANY, EVERY_KEY, FieldPath, Rule
from evalregles.steps.chain import Builder

NO_SHAPE = Shape()


class CompiledRule:
    """The rules inside it are compiled as the data calls for them: `fields[key]`, and `item` for a list's."""

    def __init__(
        self,
        settings: Rule,
        builder: Builder,
        path: FieldPath = (),
        shape: Shape = NO_SHAPE,
        scores_omitted: bool = False,
        is_item: bool = False,
        ruled: Ruled | None = None,
    ) -> None:
        self.settings, self.builder, self.path = settings, builder, path
        self.shape, self.scores_omitted, self.is_item = shape, scores_omitted, is_item
        self.ruled = ruled
        self.place = ".".join(path)
        self.name = self.place or EVERY_KEY  # a record is a value only when it is a map
        self.chain = builder.chain(settings.normalise)
        self.fields = _Fields(self)

        # A list directly inside a list is a row of a table.
        self.mode = settings.mode
        if is_item and (settings.rows == "set" or settings.mode == "set"):
            self.mode = settings.rows
        self.unique = settings.unique and not is_item
        self.split = None if is_item else settings.split
        self.as_list = settings.as_list and not is_item
        self.makes_lists = bool(self.split or self.as_list)
        self.wholes = {
            kind: whole
            for kind, whole in ((list, WholeList), (dict, WholeObject))
            if path and any(use.takes[kind] for use in settings.accept)
        }
        self.pair_by = settings.pair_by

        self.is_map = bool(settings.map) or shape.is_map
        self.keys = None if settings.keys is None else frozenset(settings.keys)
        self.ignored = frozenset(name for name, inner in settings.fields.items() if inner.ignore)
        self.selects_keys = self.keys is not None or bool(self.ignored)
        # None when each document's own gold says which keys are in play.
        self.gold_keys = shape.all_keys() if scores_omitted else None

        self.reshapes = bool(settings.nulls or self.makes_lists or self.wholes)
        self.null_texts = frozenset(null.strip() for null in settings.nulls if isinstance(null, str))
        self.other_nulls = [null for null in settings.nulls if not isinstance(null, str)]
        self.drops_null_items = bool(settings.nulls) and self.mode == "set"

        self.acceptors = [acceptor(settings, builder) for acceptor in acceptors_in(settings)]
        self.credit = None
        if settings.similarity and not settings.threshold:
            self.credit = TextSimilarity(settings, builder)
        self.book = ruled.book if ruled else None
        paths = ruled.book.by_path if ruled else ()
        # Whether a ruling names this path, or one further in.
        self.has_rulings = any(
            not path or f"{other}.".startswith(f"{without_indexes(self.place)}.") for other in paths
        )
        readers: list[Acceptor | TextSimilarity] = [*self.acceptors, *filter(None, [self.credit])]
        self.keeps_written = bool(self.rulings) or any(reader.reads_as_written for reader in readers)
        # Whether two different scalars, here or further in, can earn something.
        self.has_fuzzy_match = self.has_rulings or any(
            acceptors_in(inner) or inner.similarity for _, inner in settings.walk()
        )
        # Whether a text's normalised value is simply what the chain gives.
        self.is_plain = not self.reshapes and not self.keeps_written

    @cached_property
    def rulings(self) -> Rulings:
        return self.ruled.at(self.name, self.settings, self.as_null) if self.ruled else NO_RULINGS

    @cached_property
    def item(self) -> "CompiledRule":
        return CompiledRule(
            self.settings, self.builder, self.path, self.shape, self.scores_omitted, True, self.ruled
        )

    def at(self, path: FieldPath) -> "CompiledRule":
        return self.fields[path[0]].at(path[1:]) if path else self

    def with_settings(self, settings: Rule) -> "CompiledRule":
        """Another rule for the same path."""
        return CompiledRule(
            settings, self.builder, self.path, self.shape, self.scores_omitted, self.is_item, self.ruled
        )

    def scores(self, key: str) -> bool:
        return key not in self.ignored and (self.keys is None or key in self.keys)

    def keeps_predicted(self, key: str, in_play: Set[str]) -> bool:
        """Whether a predicted key is compared: because it is asked for, or because it is forbidden."""
        if self.scores(key) and (self.keys is not None or not in_play or key in in_play):
            return True
        return self.settings.extra == "error" and key not in in_play and key not in self.ignored

    def reshape(self, value: Any) -> Any:
        """The value after `nulls`, `split` and `as_list`, and whole if a matcher takes it so."""
        if type(value) is str:
            if value.strip() in self.null_texts:
                return None
            if self.split is not None:
                value = [piece for piece in map(str.strip, value.split(self.split)) if piece]
        if self.other_nulls and self.as_null(value) is None:
            return None
        if self.wholes and type(value) in self.wholes and _is_innermost(value):
            value = self.wholes[type(value)](value)
        if (
            self.as_list
            and value is not None
            and type(value) is not list
            and not (type(value) is dict and ANY in value)
        ):
            return [value]
        return value

    def reshape_all(self, values: list[Any]) -> list[Any]:
        return list(map(self.reshape, values)) if self.reshapes else values

    def as_null(self, value: Any) -> Any:
        """None if `nulls` lists it, else the value."""
        if type(value) is str:
            return None if value.strip() in self.null_texts else value
        is_null = value in self.other_nulls and any(same_as_written(value, null) for null in self.other_nulls)
        return None if is_null else value

    def accepts(self, expected: Any, predicted: Any) -> bool:
        """Whether two normalised scalars that are not `==` are equal all the same."""
        if self.keeps_written and (verdict := self.ruling_or_chain(expected, predicted)) is not None:
            return verdict
        return bool(self.acceptors) and self.acceptor_of(expected, predicted) is not None

    def ruling_or_chain(self, expected: Any, predicted: Any) -> bool | None:
        """What settles two `Spelt` scalars before any acceptor is tried, if anything does."""
        ruling = self.rulings.find(_written(expected), _written(predicted)) if self.rulings else None
        # A judge is only asked about what the rules reject, so its `different` must not outlive a new step.
        if ruling and (ruling.verdict == "same" or ruling.judge is None):
            return ruling.verdict == "same"
        return (type(expected) is Spelt is type(predicted) and expected.value == predicted.value) or None

    def acceptor_of(self, expected: Any, predicted: Any) -> Acceptor | None:
        for acceptor in self.acceptors:
            if acceptor.accepts(*self.as_read_by(acceptor, expected, predicted)):
                return acceptor
        return None

    def as_read_by(self, acceptor: Acceptor | TextSimilarity, *scalars: Any) -> Sequence[Any]:
        return (
            list(map(_written if acceptor.reads_as_written else unspelt, scalars))
            if self.keeps_written
            else scalars
        )

    def credit_of(self, expected: Any, predicted: Any) -> float:
        return self.credit.ratio(*self.as_read_by(self.credit, expected, predicted)) if self.credit else 0.0


def _written(value: Any) -> Any:
    """Of null, a `Spelt` scalar or a normalised list or object."""
    return None if value is None else value.written


def _is_innermost(value: Any) -> bool:
    inside = value.values() if type(value) is dict else value
    return bool(value) and not any(isinstance(item, list | dict) for item in inside)


class _Fields(dict[str, CompiledRule]):
    def __init__(self, parent: CompiledRule) -> None:
        self.parent = parent

    def __missing__(self, key: str) -> CompiledRule:
        parent = self.parent
        if parent.is_map and key != EVERY_KEY:
            return self[EVERY_KEY]
        self[key] = CompiledRule(
            parent.settings.field(key),
            parent.builder,
            (*parent.path, key),
            parent.shape.inside.get(key, NO_SHAPE),
            parent.scores_omitted,
            ruled=parent.ruled,
        )
        return self[key]
