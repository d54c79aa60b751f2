"""For a plugin's own tests."""

from itertools import product
from typing import Any

from evalregles.hooks.api import Matcher, Normaliser
from evalregles.steps.chain import AcceptedTypes, option_violations
from evalregles.steps.values import to_comparable

AWKWARD = ["", " ", "-", "0", "é", "東京", "a\nb", "\0", "\ud800", "9" * 5000, 0, -1, 10**30, 0.5, True]
AWKWARD_WHOLES = [[None], ["a", "b"], [0, 0], [1, 2, 3], [0, 0, 0, 0], {"a": None}]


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


def check_matcher(matcher: Matcher, **options: Any) -> None:
    """The same for a matcher, which must also stand awkward values."""
    options = options or dict(matcher.example_options or {})
    problems = [f"options {list(path)}: {why}" for path, why in option_violations(matcher, options)]
    if problems := problems or _mismatches(matcher, options):
        raise AssertionError("\n".join([f'The matcher "{matcher.name}" is not sound:', *problems]))


def _mismatches(matcher: Matcher, options: dict[str, Any]) -> list[str]:
    accepts, takes, problems = matcher.build(**options), AcceptedTypes(matcher.accepts), []
    examples = [value for pair in (*matcher.equal, *matcher.different) for value in pair]
    values = [value for value in (*examples[:6], *AWKWARD, *AWKWARD_WHOLES) if takes[type(value)]]
    for left, right in product(values, repeat=2):
        try:
            if bool(accepts(left, right)) != bool(accepts(left, right)):
                problems.append(f"{left!r:.40} and {right!r:.40} give two results")
        except Exception as error:
            problems.append(f"{left!r:.40} and {right!r:.40}: {type(error).__name__}: {error}")
    for pairs, wanted in ((matcher.equal, True), (matcher.different, False)) if not problems else ():
        wrong = (pair for pair in pairs if bool(accepts(*pair)) != wanted)
        problems += [
            f"{left!r} and {right!r} should {'be equal' if wanted else 'differ'}" for left, right in wrong
        ]
    return problems[:10]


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
