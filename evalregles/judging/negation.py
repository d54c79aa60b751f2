"""The opposite of a text. A negation in another language would be noise, and prove nothing."""

import re
from collections.abc import Iterable

from evalregles.auditing.vocabulary import NEGATIONS

# Each language's negations, then some of its commonest words. The first wins a tie.
LANGUAGES = {
    ("not", "no", "never"): "the of and to for with in on at by from is a",
    ("pas", "jamais"): "le la les l un une des du de d au aux et à pour avec sur dans en est",
    ("nicht", "kein", "nie"): "der die das den dem des ein eine und für mit von zu im in ist",
    ("no", "nunca"): "el la los las un una del de al y para con por en es a",
    ("non", "mai"): "il la lo gli le un una del della di al e per con in è a",
    ("não", "nunca"): "o a os as um uma do da de ao e para com em é",
    ("niet", "geen", "nooit"): "de het een van en voor met op in is",
}
_NEGATION = re.compile(rf"(?i)(?<![\w-])(?:{'|'.join(NEGATIONS)})[ -]")


def negated(text: str, neighbours: Iterable[str], variant: int) -> str:
    """`neighbours`, the field's other texts, settle the language where the text does not."""
    if (without := _NEGATION.sub("", text, count=1)) != text and without.strip():
        return without
    in_text, nearby = _words(text), _words(" ".join(neighbours))

    def evidence(negations: tuple[str, ...]) -> tuple[int, int]:
        common = set(LANGUAGES[negations].split())
        return sum(word in common for word in in_text), sum(word in common for word in nearby)

    negations = max(LANGUAGES, key=evidence)
    return f"{negations[variant % len(negations)]} {text}"


def _words(text: str) -> list[str]:
    """Whole ones, in their own case: "La" and "poly(l-lactide)" are no French."""
    return re.findall(r"[ld](?='\w)|\S+", text.replace("’", "'"))
