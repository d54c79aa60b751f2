"""A rule compiled for one path of one type of document."""

from functools import cached_property
from typing import Any

from evalregles.comparing.acceptors import Acceptor, acceptors_in
from evalregles.comparing.shape import Shape
from evalregles.comparing.similarity import TextSimilarity
from evalregles.rules.model import EVERY_KEY, FieldPath, Rule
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
    ) -> None:
        self.settings, self.builder, self.path = settings, builder, path
        self.shape, self.scores_omitted, self.is_item = shape, scores_omitted, is_item
        self.place = ".".join(path)
        self.name = self.place or EVERY_KEY  # a record is a value only when it is a map
        self.chain = builder.chain(settings.normalise)
        self.fields = _Fields(self)

        # A list directly inside a list is a row of a table.
        self.mode = "ordered" if is_item and settings.mode == "set" else settings.mode
        self.unique = settings.unique and not is_item
        self.split = None if is_item else settings.split
        self.pair_by = settings.pair_by

        self.is_map = bool(settings.map) or shape.is_map
        self.keys = None if settings.keys is None else frozenset(settings.keys)
        self.ignored = frozenset(name for name, inner in settings.fields.items() if inner.ignore)
        self.selects_keys = self.keys is not None or bool(self.ignored)
        # None when each document's own gold says which keys are in play.
        self.gold_keys = shape.all_keys() if scores_omitted else None

        self.reshapes = bool(settings.nulls or self.split)
        self.null_texts = frozenset(null.strip() for null in settings.nulls if isinstance(null, str))
        self.other_nulls = [null for null in settings.nulls if not isinstance(null, str)]
        self.drops_null_items = bool(settings.nulls) and self.mode == "set"

        self.acceptors = [acceptor(settings, builder) for acceptor in acceptors_in(settings)]
        self.credit = None
        if settings.similarity and not settings.threshold:
            self.credit = TextSimilarity(settings.similarity, builder)
        # Whether two different scalars, here or further in, can earn something.
        self.has_fuzzy_match = any(acceptors_in(inner) or inner.similarity for _, inner in settings.walk())

    @cached_property
    def item(self) -> "CompiledRule":
        return CompiledRule(self.settings, self.builder, self.path, self.shape, self.scores_omitted, True)

    def at(self, path: FieldPath) -> "CompiledRule":
        return self.fields[path[0]].at(path[1:]) if path else self

    def with_settings(self, settings: Rule) -> "CompiledRule":
        """Another rule for the same path."""
        return CompiledRule(settings, self.builder, self.path, self.shape, self.scores_omitted, self.is_item)

    def scores(self, key: str) -> bool:
        return key not in self.ignored and (self.keys is None or key in self.keys)

    def reshape(self, value: Any) -> Any:
        """The value after `nulls` and `split`."""
        if type(value) is str:
            if value.strip() in self.null_texts:
                return None
            if self.split is None:
                return value
            value = [piece for piece in map(str.strip, value.split(self.split)) if piece]
        if self.other_nulls and value in self.other_nulls:
            return None if any(same_as_written(value, null) for null in self.other_nulls) else value
        return value

    def acceptor_of(self, expected: Any, predicted: Any) -> Acceptor | None:
        """What makes two different normalised scalars equal, if anything does."""
        for acceptor in self.acceptors:
            if acceptor.accepts(expected, predicted):
                return acceptor
        return None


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
        )
        return self[key]


def same_as_written(first: Any, second: Any) -> bool:
    """`==`, except that true is not 1."""
    if first != second:
        return False
    if type(first) is list:
        return all(map(same_as_written, first, second))
    if type(first) is dict:
        return all(same_as_written(value, second[key]) for key, value in first.items())
    return (type(first) is bool) == (type(second) is bool)
