"""Values that come wrapped with their confidence, as in `{"value": "Léa", "confidence": 0.9}`."""

from typing import Any

from msgspec import Struct

from evalregles.inputs.finding.repair import usual_item
from evalregles.inputs.finding.values import Values


class Unwrapper(Struct, frozen=True):
    """The two keys of a wrapper, as `unwrap` names them."""

    value: str = "value"
    confidence: str | None = None

    def record(self, values: Values, expected: Values) -> tuple[Values, dict[str, Any]]:
        """The plain values, and each field's confidence: the lowest inside it, since all must be right."""
        of_record: list[Any] = []
        if (
            type(values.get(self.value)) is dict
            and self.value not in expected
            and self._is_wrapper(values, None)
        ):
            values, of_record = values[self.value], [values.get(self.confidence or "")]
        plain, confidence = {}, {}
        for key, value in values.items():
            confidences: list[Any] = []
            plain[key] = self._plain(value, expected.get(key), confidences)
            confidence[key] = min(
                (n for n in confidences or of_record if type(n) in (int, float)), default=None
            )
        return plain, confidence

    def _plain(self, value: Any, expected: Any, confidences: list[Any]) -> Any:
        if type(value) is list:
            item = usual_item(expected) if type(expected) is list else None
            return [self._plain(inner, item, confidences) for inner in value]
        if type(value) is not dict:
            return value
        if self._is_wrapper(value, expected):
            if self.confidence in value:
                confidences.append(value[self.confidence])
            return self._plain(value.get(self.value), expected, confidences)
        facing = expected if type(expected) is dict else {}
        return {key: self._plain(inner, facing.get(key), confidences) for key, inner in value.items()}

    def _is_wrapper(self, candidate: Values, expected: Any) -> bool:
        """A real object may have a key of that name too, as `{"value": 5, "unit": "kg"}` has."""
        if self.value not in candidate:
            return candidate.keys() == {self.confidence}
        inner = candidate[self.value]
        if type(inner) is dict and any(
            key != self.value and type(other) is dict and self.value in other
            for key, other in candidate.items()
        ):
            return False
        if type(expected) is dict and self.value in expected:
            is_rated = self.confidence in candidate and self.confidence not in expected
            return (inner is None and is_rated) or (
                type(inner) is dict and (is_rated or inner.keys() == expected.keys())
            )
        return True
