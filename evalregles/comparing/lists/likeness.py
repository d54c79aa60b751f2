"""How alike the texts of two items are. It decides which items face each other, and never earns anything."""

from functools import cache
from typing import Any

from evalregles.comparing.normalised import LISTS, OBJECTS, AnyOf, NormalisedMap, OrderedList, unspelt
from evalregles.rules.model import ANY

ALIKE = 50  # percent of their characters in common, in order; two texts are alike above it
LONGEST = 300  # characters compared

Texts = dict[str, str]
"""An item's texts, by path."""


@cache
def percent_in_common() -> Any:
    from rapidfuzz.fuzz import ratio

    return ratio


def texts_of(items: OrderedList, number: int) -> Texts:
    if type(items[number]) is str and items[number].strip():
        return {"": items[number][:LONGEST].casefold()}
    by_path: dict[str, list[str]] = {}
    _collect(items[number], items.written[items.positions[number]], "", by_path)
    return {path: " ".join(sorted(texts))[:LONGEST].casefold() for path, texts in by_path.items()}


def texts_of_scalars(normalised: list[Any], written: list[Any], are_items: bool) -> list[str | None]:
    """The text that `texts_of` finds in each, if any. They are the items themselves, or inside them."""
    return [
        value
        if are_items and type(value) is str and value.strip()
        else (value if type(value) is str else text)
        if type(text) is str and text.strip()
        else None
        for value, text in zip(normalised, written)
    ]


def joined_texts(texts: list[str | None]) -> str | None:
    """Those that one item has at one path."""
    present = [text for text in texts if text is not None]
    return " ".join(sorted(present)) if present else None


def as_compared(texts: list[str | None]) -> list[str | None]:
    return [text and text[:LONGEST].casefold() for text in texts]


def likeness(first: Texts, second: Texts) -> tuple[int, bool]:
    """The percentages of all their texts added up, and whether one of them is alike."""
    ratio, total, is_alike = percent_in_common(), 0, False
    for path, text in first.items():
        if path in second:
            percent = int(ratio(text, second[path]) + 0.5)
            total, is_alike = total + percent, is_alike or percent > ALIKE
    return total, is_alike


def _collect(value: Any, written: Any, path: str, by_path: dict[str, list[str]]) -> None:
    if type(value) in OBJECTS:
        for key, inner in value.items():
            written_key = value.written_keys[key] if type(value) is NormalisedMap else key
            _collect(inner, value.written[written_key], f"{path}.{key}", by_path)
    elif type(value) in LISTS:
        for item, position in zip(value, value.positions):
            _collect(item, value.written[position], path, by_path)
    elif type(value) is AnyOf:
        _collect(value[ANY][0], value.written[ANY][0], path, by_path)
    elif value is not None and type(written) is str and written.strip():
        by_path.setdefault(path, []).append(text if type(text := unspelt(value)) is str else written)
