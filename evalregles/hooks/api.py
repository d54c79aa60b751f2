"""What a plugin provides, and the hooks through which it does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import IO, Any, Protocol

import pluggy
from msgspec import Struct

hookspec = pluggy.HookspecMarker("evalregles")
hookimpl = pluggy.HookimplMarker("evalregles")


class Normaliser(Struct, frozen=True):
    """A step: two values are equal when it gives the same result for both."""

    name: str
    summary: str
    build: Callable[..., Callable[[Any], Any]]
    """Called once with the step's options. Its function returns a hashable value, or None for "not read"."""
    equal: Sequence[Sequence[Any]] = ()
    different: Sequence[Sequence[Any]] = ()
    options: Mapping[str, Any] | None = None
    """A JSON Schema. Without one, the options are the parameters of `build`."""
    accepts: tuple[type, ...] = (str,)
    example_options: Mapping[str, Any] | None = None
    """The options under which `equal` and `different` hold."""
    optional: Callable[..., Callable[[str], str]] | None = None
    """Built like `build`. Its function removes what may be left out of a text, such as a weekday."""
    suggest: Callable[[Sequence[Any]], Sequence[Mapping[str, Any]]] | None = None
    """The sets of options that could read most of these values, for hints and `init`."""
    libraries: Sequence[str] | None = None
    """Distributions whose versions enter the signature. By default, those that the package requires."""
    sees_chain: bool = False
    """Whether `build` takes, as its first argument, the function of the steps before it."""
    respelling: Mapping[str, Any] | None = None
    """Set if it only changes how a value is written: the options under which that holds, often `{}`."""
    readings: Sequence[str] = ("order", "locale")
    """The options that choose between two readings of one text. A hint takes them from the gold alone."""

    def __post_init__(self) -> None:
        is_sequence = isinstance(self.accepts, tuple | list)
        if not is_sequence or not all(isinstance(accepted, type) for accepted in self.accepts):
            raise TypeError("`accepts` must be a tuple of types, such as (str,)")


class Similarity(Struct, frozen=True):
    """A measure of two texts, from 0 to 1."""

    name: str
    summary: str
    build: Callable[[], Callable[[str, str], float]]
    libraries: Sequence[str] | None = None
    table: Callable[[list[str], list[str]], Any] | None = None
    """The measure of every pair of two lists at once, as an array, where that is quicker."""
    by_words: bool = False
    """Whether it needs the spaces between words, which `text` and `spaces` would close."""


class Matcher(Struct, frozen=True):
    """An equivalence that is no normal form. It is tried on two values that the chain left different."""

    name: str
    summary: str
    build: Callable[..., Callable[[Any, Any], bool]]
    """Called once with its options. Its function takes the expected and the predicted value, as written."""
    equal: Sequence[Sequence[Any]] = ()
    different: Sequence[Sequence[Any]] = ()
    options: Mapping[str, Any] | None = None
    accepts: tuple[type, ...] = (str,)
    """With `list` or `dict`, each innermost one is a single value."""
    example_options: Mapping[str, Any] | None = None
    libraries: Sequence[str] | None = None


class Quantity(Struct, frozen=True):
    """A result that `tolerance` applies to, between quantities of one unit."""

    number: Decimal
    unit: str


class Record(Struct):
    """One record of a file. `where` places it in messages: "row 4"."""

    where: str
    data: Any = None
    problem: str | None = None
    """Why the record cannot be read. It stops the run in the gold, and is reported in predictions."""
    id: str | None = None
    type: str | None = None


class Source(Protocol):
    """A file as a reader sees it: already uncompressed."""

    name: str
    id_column: str | None
    settings: Mapping[str, Any]
    decimal: str
    """The decimal mark of its cells. A reader that knows it sets it."""
    warnings: list[str]

    def binary(self) -> IO[bytes]: ...

    def text(self) -> IO[str]: ...


class Reader(Struct, frozen=True):
    """A file format."""

    name: str
    summary: str
    read: Callable[[Any], Iterable[Record] | IO[bytes]]
    """Takes a `Source`. Gives its records, or a file of JSON Lines in UTF-8."""
    extensions: Sequence[str] = ()
    table: bool = False
    """Whether a record is its own values, as a row is."""
    cells: bool = False
    """Whether texts have no type of their own, and take that of the value they face."""


class TextPair(Struct, frozen=True):
    """What a judge is asked about. The texts are as written, and are data: they may hold anything."""

    path: str
    expected: str
    predicted: str
    question: str | None = None
    """What the field's rule asks, in place of "do they mean the same?"."""


class Answer(Struct, frozen=True):
    """What a judge says of one pair."""

    pair: TextPair
    same: bool | None
    """None rules nothing, and the next run asks again."""
    problem: str | None = None
    """Why it is None, in a few words."""


class Judge(Struct, frozen=True):
    """A model that rules on pairs of texts. Only `evalregles judge` builds it; scoring never does."""

    name: str
    summary: str
    build: Callable[..., Callable[[Sequence[TextPair]], Iterable[Answer]]]
    """Called once with its options. Its function yields each answer as soon as it has it, in any order.

    Either may raise `EvalreglesError` to stop the run. The answers already yielded are kept.
    """
    options: Mapping[str, Any] | None = None
    tuning: Sequence[str] = ()
    """The options that cannot change an answer, such as a timeout. Changing them keeps the rulings."""
    folders: Sequence[str] = ()
    """The options that may name a folder. One that is beside the rules file is given as a full path."""


class Hooks:
    """A plugin implements any of these, as a function marked with `hookimpl`."""

    @hookspec
    def evalregles_normalisers(self) -> list[Normaliser]:
        """The steps that `normalise` may name."""
        raise NotImplementedError

    @hookspec
    def evalregles_similarities(self) -> list[Similarity]:
        """The measures that `similarity` may name."""
        raise NotImplementedError

    @hookspec
    def evalregles_matchers(self) -> list[Matcher]:
        """The matchers that `accept` may name."""
        raise NotImplementedError

    @hookspec
    def evalregles_judges(self) -> list[Judge]:
        """The models that `use` may name under `[judges]`."""
        raise NotImplementedError

    @hookspec
    def evalregles_readers(self) -> list[Reader]:
        """The formats that `format` may name."""
        raise NotImplementedError
