"""A judge of the rules, built and called so that nothing it does wrong becomes a ruling."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalregles.base.problems import EvalreglesError
from evalregles.hooks.api import Answer, TextPair
from evalregles.hooks.registry import registry
from evalregles.rules.model import Origin, Rules


class BuiltJudge:
    def __init__(self, rules: Rules, name: str) -> None:
        options = dict(rules.judges[name])
        self._installed = registry().judges[options.pop("use")]
        file = next(file for file in reversed(rules.files) if name in file.table.get("judges", {}))
        self._origin = Origin(file.name, ("judges", name))
        for key in options.keys() & set(self._installed.plugin.folders):
            options[key] = _beside(Path(file.name), options[key])
        with self._naming_the_place("to start"):
            self._ask = self._installed.plugin.build(**options)

    def answers(self, pairs: Sequence[TextPair]) -> Iterator[Answer]:
        """Exactly one for each pair."""
        waiting = dict.fromkeys(pairs)
        with self._naming_the_place("to answer"):
            for answer in self._ask(pairs):
                if not isinstance(answer, Answer) or answer.pair not in waiting:
                    raise TypeError("it must yield one Answer for each pair that it is given")
                if answer.same is not None and type(answer.same) is not bool:
                    raise TypeError("`same` must be True, False or None")
                del waiting[answer.pair]
                yield answer
        for pair in waiting:
            yield Answer(pair, None)

    @contextmanager
    def _naming_the_place(self, doing: str) -> Iterator[None]:
        try:
            yield
        except EvalreglesError as error:
            raise EvalreglesError(f"{self._origin}: {error}") from error
        except (Exception, SystemExit) as error:
            raise EvalreglesError(f"{self._origin}: {self._installed.failure(error, doing)}") from error


def _beside(rules_file: Path, value: Any) -> Any:
    folder = rules_file.parent / Path(str(value)).expanduser()
    return str(folder.absolute()) if folder.is_dir() else value
