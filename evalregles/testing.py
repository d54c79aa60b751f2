"""For a plugin's own tests."""

from typing import Any

from evalregles.hooks.api import Normaliser
from evalregles.steps.chain import option_violations
from evalregles.steps.values import to_comparable

AWKWARD = ["", " ", "-", "0", "é", "東京", "a\nb", "\0", "\ud800", "9" * 5000, 0, -1, 10**30, 0.5, True]


def check_normaliser(normaliser: Normaliser, **options: Any) -> None:
    """Raise AssertionError unless the options are valid, the examples hold, and the function is pure.

    Without `options`, the normaliser's `example_options` are used.
    """
    options = options or dict(normaliser.example_options or {})
    problems = [f"options {list(path)}: {why}" for path, why in option_violations(normaliser, options)]
    if not problems:
        problems = _misbehaviour(normaliser, options)
    if problems:
        raise AssertionError("\n".join([f'The normaliser "{normaliser.name}" is not sound:', *problems]))


def _misbehaviour(normaliser: Normaliser, options: dict[str, Any]) -> list[str]:
    problems = []

    def results(values: list[Any]) -> dict[str, Any]:
        function = normaliser.build(*[lambda value: value] * normaliser.sees_chain, **options)
        found = {}
        for value in values:
            result = None
            try:
                if type(value) in normaliser.accepts or object in normaliser.accepts:
                    hash(result := function(value))
            except Exception as error:
                problems.append(f"{value!r:.40}: {type(error).__name__}: {error}")
                result = None
            found[repr(value)] = to_comparable(value if result is None else result)
        return found

    values = [value for pair in (*normaliser.equal, *normaliser.different) for value in pair] + AWKWARD
    first, second = results(values), results(values[::-1] * 2)
    problems += [f"{value:.40} gives two results" for value in first if first[value] != second[value]]
    for pairs, wanted in ((normaliser.equal, True), (normaliser.different, False)):
        for left, right in pairs:
            if (first[repr(left)] == first[repr(right)]) != wanted:
                problems.append(f"{left!r} and {right!r} should {'be equal' if wanted else 'differ'}")
    return list(dict.fromkeys(problems))
