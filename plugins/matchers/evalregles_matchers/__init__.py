"""The bundled matchers. Every run imports this file, so it only declares them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from evalregles import Matcher, hookimpl


def _matcher(name: str, summary: str, options: dict[str, Any], **fields: Any) -> Matcher:
    def build(**chosen: Any) -> Callable[[Any, Any], bool]:
        function: Callable[[Any, Any], bool] = import_module(f"evalregles_matchers.{name}").build(**chosen)
        return function

    schema = {"properties": options, "additionalProperties": False}
    return Matcher(name, summary, build, options=schema, libraries=(), **fields)


@hookimpl
def evalregles_matchers() -> list[Matcher]:
    return [
        _matcher(
            "contains",
            "A prediction that holds the whole expected text",
            {"extra": {"type": "integer", "minimum": 0}},
            equal=[("Telk Ltd.", "Telk Ltd. (importers)")],
            different=[("Java", "JavaScript"), ("conforme", "non conforme"), ("500", "-500")],
        ),
        _matcher(
            "person",
            "One name in another order, with titles or with initials",
            {},
            equal=[("Inès Morel", "Morel, I."), ("Mme Léa Martin", "MARTIN Léa")],
            different=[("Inès Morel", "Morel"), ("Inès Morel", "Inès M."), ("Inès Morel", "Ivan Morel")],
        ),
        _matcher(
            "overlap",
            "Boxes or spans that overlap enough",
            {"minimum": {"type": "number", "exclusiveMinimum": 0, "maximum": 1}},
            accepts=(list,),
            equal=[([0, 0, 10, 10], [1, 1, 10, 10]), ([10, 20], [12, 20])],
            different=[([0, 0, 10, 10], [6, 6, 16, 16]), ([10, 20], [20, 10])],
        ),
    ]
