"""What `explain` and `plugins` return."""

from typing import Any

from msgspec import Struct

from evalregles.base import jsonio
from evalregles.comparing.trace import Stage


class Setting(Struct):
    key: str
    value: str
    origin: str


class Trace(Struct):
    place: str
    outcome: str
    stages: list[Stage]


class Explanation(Struct):
    type: str | None
    field: str
    equal: bool
    score: float
    expected: Any
    predicted: Any
    expected_normalised: Any
    predicted_normalised: Any
    settings: list[Setting]
    traces: list[Trace]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return jsonio.loads(jsonio.dumps(self))  # type: ignore[no-any-return]


class Plugin(Struct):
    kind: str
    name: str
    summary: str
    package: str
    version: str
    options: list[str] = []
    example_options: dict[str, Any] = {}
    equal: list[list[Any]] = []
    different: list[list[Any]] = []
    extensions: list[str] = []
