"""Steps for common kinds of value. Every run imports this file, so it only declares them."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from evalregles import Normaliser, hookimpl


def _on_demand(module: str, function: str) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        return getattr(import_module(f"evalregles_values.{module}"), function)(*arguments, **options)

    return call


def _step(name: str, summary: str, options: dict[str, Any], **fields: Any) -> Normaliser:
    required = fields.pop("required", [])
    return Normaliser(
        name,
        summary,
        build=_on_demand(name, "build"),
        suggest=_on_demand("suggestions", name),
        options={"properties": options, "required": required, "additionalProperties": False},
        respelling={},
        **fields,
    )


@hookimpl
def evalregles_normalisers() -> list[Normaliser]:
    text = {"type": "string"}
    languages = {"type": "array", "items": text}
    return [
        _step(
            "boolean",
            "Yes and no, in words or as booleans",
            {"languages": languages, "numbers": {"type": "boolean"}},
            accepts=(str, int, float),
            equal=[("oui", True), ("No", "false")],
            different=[("oui", "non"), ("yes", 1)],
            libraries=(),
        ),
        _step(
            "time",
            "Times of day, on a clock of 12 or 24 hours",
            {},
            equal=[("7:45 PM", "19h45"), ("09:00:00", "9h")],
            different=[("7:45 PM", "7:45"), ("09:00:30", "09:00")],
            libraries=(),
        ),
        _step(
            "percent",
            "Percentages, however they are written",
            {"locale": text, "bare": {"enum": ["points", "ratio"]}},
            accepts=(str, int, float),
            equal=[("7,5 %", "7.50%")],
            different=[("7,5 %", "75 %"), ("-2 %", "2 %"), ("35 %", 35)],
            readings=("locale", "bare"),
            libraries=["babel"],
        ),
        _step(
            "quantity",
            "One measure in different units",
            {"locale": text},
            equal=[("2.5 l", "2500 ml"), ("90 min", "1.5 h")],
            different=[("5 mW", "5 MW"), ("500 mg", "500 ml")],
            libraries=["babel", "pint"],
        ),
        _step(
            "country",
            "Names and ISO codes of one country",
            {"languages": languages},
            equal=[("Allemagne", "Germany"), ("DE", "DEU")],
            different=[("Niger", "Nigeria")],
            libraries=["babel"],
        ),
        _step(
            "language",
            "Names and ISO codes of one language",
            {"languages": languages},
            equal=[("anglais", "English"), ("de", "allemand")],
            different=[("slovaque", "Slovenian")],
            libraries=["babel"],
        ),
        _step(
            "url",
            "Web addresses, with or without https://, www. and a final slash",
            {},
            equal=[("https://www.Example.org/a/", "example.org/a")],
            different=[("example.org/aB", "example.org/Ab"), ("example.org?id=7", "example.org?id=8")],
            libraries=(),
        ),
        _step(
            "identifier",
            "The spellings of one standard number, such as an IBAN",
            {"kind": {"type": "string", "examples": ["iban"]}},
            required=["kind"],
            accepts=(str, int),
            example_options={"kind": "isbn"},
            equal=[("978-2-07-036822-8", "2-07-036822-X")],
            different=[("978-2-07-036822-8", "978-2-07-036823-5")],
            libraries=["python-stdnum"],
        ),
        _step(
            "latex",
            "LaTeX accents, symbols and braces, and the text that they print",
            {},
            equal=[(r"{\v{S}}olvek", "Šolvek"), (r"R\&D", "R&D")],
            different=[(r"\cite{a}", r"\cite{b}"), ("{50}% de gain", "{50}% de perte")],
            libraries=["pylatexenc"],
        ),
    ]
