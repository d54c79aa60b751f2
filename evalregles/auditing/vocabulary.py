"""The words and signs that probes change. A few of each are enough to show what a rule discards."""

import re

from evalregles.steps.letters import fold

# Each unit is replaced by the others of its group, and never by another way to write itself.
UNITS = [
    ["mg", "g", "kg", "µg", "ml", "lb"],
    ["ml", "l", "cl"],
    ["mm", "cm", "m", "km", "ft"],
    ["m²", "km²", "ha"],
    ["s", "min", "h", "ms"],
    ["W", "kW", "kWh"],
    ["V", "kV"],
    ["kB", "MB", "GB", "TB"],
    ["Ko", "Mo", "Go"],
    ["Hz", "kHz", "MHz", "GHz"],
    ["°C", "°F"],
    ["%", "‰"],
    ["€", "$", "£"],
    ["EUR", "USD", "GBP", "CHF"],
    ["euros", "dollars"],
    ["k", "M"],
    ["days", "weeks", "months", "years"],
    ["jours", "semaines", "mois", "ans"],
]
NEGATIONS = (
    "no not non without never neither nor sans pas jamais aucun aucune kein keine nicht ohne sin "
    "senza sem niet geen"
).split()
ADDED_NEGATIONS = ("no", "not", "non", "sans", "without", "pas de")
OPPOSITES = [("yes", "no"), ("oui", "non"), ("true", "false"), ("vrai", "faux"), ("ja", "nein")]
TURNED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "<=": ">=", ">=": "<="}
# Characters that look or sound alike, which a rule may merge while it keeps all others apart.
ALIKE = ("O0", "o0", "I1l", "S5", "B8", "Z2", "G6", "ckq", "iy", "sz", "uvw", "mn")
UNKNOWN_WORD = "Quorvel"

_BLANKS = (
    "null|nan|n ?/ ?[ad]|n\\. ?[ad]\\.?|s ?/ ?o|undefined|empty|missing|vide|sans objet|tbd"
    "|not (available|applicable|found|given|known|mentioned|provided|specified|stated)|unspecified"
    "|non (applicable|communique|disponible|indique|mentionne|precise|renseigne|specifie|trouve)e?"
)
# These mean "nothing" from a model, but a gold that holds one may mean it: NA is Namibia.
_LIKELY_BLANKS = "na|nd|nc|none|nil|unknown|inconnue?|neant|aucune?"


def is_usual_blank(value: object, is_in_gold: bool = False) -> bool:
    """Whether a value says nothing, as against a real answer such as 0, false or "negative"."""
    if not isinstance(value, str):
        return value in ([], {})
    words = _BLANKS if is_in_gold else f"{_BLANKS}|{_LIKELY_BLANKS}"
    return bool(re.fullmatch(rf"[-.?/_ ]*|[(\[<]?({words})[.)\]>]?", fold(value).strip()))
