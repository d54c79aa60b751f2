"""Wording. The English template is the key in the catalogue, which is the files of `french/`.

In a template, `{n:error|errors}` gives "3 errors", `{n:~is|are}` the word alone,
`{x:%}` a percentage, `{x:+}` signed points, and `{x:2}` two decimals.
A message that has lost its template, or never had one, is recognised: see recognition.py.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING, Any

from evalregles.base.problems import EvalreglesError

if TYPE_CHECKING:
    from evalregles.base.recognition import Recogniser

LANGUAGES = ("en", "fr")


class Message(str):
    """English text that remembers its template, so that a renderer can say it in French."""

    template: str
    values: dict[str, Any]


class Language(Formatter):
    def __init__(self, code: str = "en") -> None:
        if code not in LANGUAGES:
            raise EvalreglesError(f'There are no reports in "{code}". Choose en or fr.')
        self.code = code
        self.french = code == "fr"

    def __call__(self, template: str, /, **values: Any) -> str:
        if not self.french:
            return self.format(template, **values)
        for name, value in values.items():
            if type(value) is str:
                values[name] = _recogniser().french(value, name)
        return self.format(self.look_up(template), **values)

    def look_up(self, text: str) -> str:
        return catalogue().get(text, text) if self.french else text

    def translate(self, text: str) -> str:
        """Any message of ours. Other text stays as it is."""
        if isinstance(text, Message):
            return self(text.template, **text.values)
        return _recogniser().french(text, "message") if self.french else text

    def number(self, value: float | None, decimals: int = 0, sign: str = "") -> str:
        if value is None:
            return "–"
        text = f"{value:{sign},.{decimals}f}"
        return text.replace(",", "\u202f").replace(".", ",") if self.french else text

    def percent(self, ratio: float | None) -> str:
        if ratio is None:
            return "–"
        # Only a perfect score may read 100%, and only a null one 0%.
        shown = min(max(ratio, 0.001), 0.999) if 0 < ratio < 1 else ratio
        return self.number(100 * shown, 0 if shown in (0, 1) else 1) + ("\xa0%" if self.french else "%")

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.removeprefix("~").split("|")
            word = one if value == 1 or (self.french and value == 0) else many
            return word if format_spec.startswith("~") else f"{self.number(value)} {word}"
        if format_spec == "%":
            return self.percent(value)
        if format_spec == "+":
            return self.number(None if value is None else 100 * value, 1, "+" if value else "")
        if format_spec or type(value) is int:
            return self.number(value, int(format_spec or 0))
        return self.translate(value) if isinstance(value, Message) else str(value)


def say(template: str, /, **values: Any) -> Message:
    message = Message(Language()(template, **values))
    message.template, message.values = template, values
    return message


@cache
def catalogue() -> dict[str, str]:
    files = sorted((Path(__file__).parent.parent / "french").glob("*.toml"))
    tables = (tomllib.loads(file.read_text("utf-8")) for file in files)
    return {english: _typeset(french) for table in tables for english, french in table.items()}


def _typeset(french: str) -> str:
    """The files have plain spaces, since no editor shows the difference."""
    return re.sub(" (?=[%:;?!»])|(?<=«) ", "\xa0", french)


@cache
def _recogniser() -> "Recogniser":
    from evalregles.base.recognition import Recogniser

    return Recogniser(catalogue())
