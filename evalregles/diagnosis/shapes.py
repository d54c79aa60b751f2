"""Differences of shape that `as_list` or `aliases` would accept."""

from collections.abc import Iterator

from evalregles.auditing.finding import Example
from evalregles.comparing.gain import is_right
from evalregles.comparing.ruleset import Ruleset
from evalregles.diagnosis.examined import Difference
from evalregles.inputs.inference.columns import spelling
from evalregles.scoring.tally import PathKey, Tally


def lone_values(differences: list[Difference]) -> dict[PathKey, list[Example]]:
    """By the path of the list: the values that are right, but stand alone on one side and in a list on the
    other.
    """
    found: dict[PathKey, list[Example]] = {}
    spurious = {
        (d.row.id, d.row.run, d.row.predicted_place): d.row for d in differences if d.row.place is None
    }
    for difference in differences:
        row, rule = difference.row, difference.rule
        if row.predicted_place is not None or row.place is None:
            continue
        for depth, (place, inside) in enumerate(_ends_of_keys(row.place, rule.path), 1):
            other = place + inside.removeprefix("[0]") if inside.startswith("[0]") else f"{place}[0]{inside}"
            if (facing := spurious.get((row.id, row.run, other))) and is_right(
                rule.item, row.expected, facing.predicted
            ):
                found.setdefault(PathKey(row.type, rule.path[:depth]), []).append(
                    Example(row.expected, facing.predicted, row.id)
                )
    return found


def other_spellings(ruleset: Ruleset, tally: Tally) -> Iterator[tuple[PathKey, str, int]]:
    """Each key of the gold, with a spelling of it that is predicted but not scored, and how often."""
    for where, left_out in tally.left_out.items():
        parent, key = ruleset.rule(where.type, where.path[:-1]), where.path[-1]
        names = [name for name in parent.shape.all_keys() if spelling(name) == spelling(key)]
        if (
            len(names) == 1
            and names[0] != key
            and parent.scores(names[0])
            and key not in parent.settings.fields
        ):
            yield PathKey(where.type, (*parent.path, names[0])), key, left_out.keys


def _ends_of_keys(place: str, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """A place, cut after each key of its path."""
    end = 0
    for key in path:
        end = place.find(key, end) + len(key)
        yield place[:end], place[end:]
