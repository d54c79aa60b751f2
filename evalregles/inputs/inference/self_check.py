"""Whether the gold, given as its own predictions, is meant to be read the same way twice."""

from evalregles.inputs.finding.answers import is_json_text
from evalregles.inputs.finding.layout import Input
from evalregles.rules.model import Rules


def is_self_check(gold: Input, rules: Rules) -> bool:
    """True when the rules place the gold's values alone, and its records hold nothing like a prediction."""
    if rules.gold.values is None or rules.predictions.written.keys() & {"path", "id", "values"}:
        return False
    values = gold.layout.values
    others = (
        value
        for record in gold.store.first_records()
        for key, value in record.items()
        if values and key != values[0]
    )
    return not any(type(value) is dict or is_json_text(value) for value in others)
