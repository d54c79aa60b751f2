"""The step `boolean`."""

from collections.abc import Callable, Sequence
from typing import Any

from evalregles import fold

# The words for yes, then those for no. Babel leaves CLDR's out.
WORDS = {
    "ar": ("نعم", "لا"),
    "cs": ("ano", "ne"),
    "da": ("ja sand", "nej falsk"),
    "de": ("ja j wahr", "nein n falsch"),
    "el": ("ναι", "όχι"),
    "en": ("yes y", "no n"),
    "es": ("sí verdadero", "no falso"),
    "fi": ("kyllä tosi", "ei epätosi"),
    "fr": ("oui o vrai", "non n faux"),
    "it": ("sì vero", "no falso"),
    "ja": ("はい", "いいえ"),
    "ko": ("예 네", "아니요 아니오"),
    "nb": ("ja sann", "nei usann"),
    "nl": ("ja waar", "nee onwaar"),
    "pl": ("tak prawda", "nie fałsz"),
    "pt": ("sim verdadeiro", "não falso"),
    "ro": ("da adevărat", "nu fals"),
    "ru": ("да истина", "нет ложь"),
    "sv": ("ja sant", "nej falskt"),
    "tr": ("evet", "hayır"),
    "uk": ("так", "ні"),
    "zh": ("是", "否"),
}


def build(languages: Sequence[str] = ("fr", "en"), numbers: bool = False) -> Callable[[Any], bool | None]:
    truths: dict[object, bool] = {"true": True, "false": False}
    for language in languages:
        words = WORDS.get(language.replace("-", "_").partition("_")[0].lower())
        if words is None:
            raise ValueError(f'no words for "{language}". Use one of {", ".join(WORDS)}, or `synonyms`')
        yes, no = (fold(group).split() for group in words)
        truths |= dict.fromkeys(yes, True) | dict.fromkeys(no, False)
    if numbers:
        truths |= {1: True, "1": True, "1.0": True, 0: False, "0": False, "0.0": False}
    return lambda value: truths.get(
        fold(value).strip().removesuffix(".") if isinstance(value, str) else value
    )
