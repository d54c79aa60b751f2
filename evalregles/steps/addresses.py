"""Words that have the shape of an address, in which every mark counts."""

from collections.abc import Callable
from itertools import groupby

from evalregles.steps.patterns import LETTER, Pattern

# With one dot and no other mark, only the ending tells example.org from Node.js or ASP.NET.
_USUAL_ENDINGS = "com|org|edu|gov|info|biz|app|dev|xyz|io|co|me|eu|fr|be|ch|ca|de|es|it|nl|pt|br|uk|us"
_SHAPES = [
    r"://|^www\.",
    rf"\w\.(?:{_USUAL_ENDINGS})\b|\w{{4}}\.net\b|{LETTER}{{3}}\.(?!js)[a-z]{{2}}(?![\w'-])",  # by its ending
    rf"(?:\w[-_]\w{{1,63}}|\w\w\.\w{{2,63}})\.{LETTER}{{2,24}}(?![\w-])",  # by a mark before its ending
    r"\w\w\.(?!js|net)[a-z]{2,6}/\w|\w\.[a-z]{2,20}/\w{1,200}[-_/.?=]\w",  # by its path
    r"\b10\.\d{4,9}/[\d./-]{0,60}[A-Za-z(]",  # DOI
    r"^(?:[~.]{0,2}/[\w.-]+/|[a-z]:\\|\\\\)\w",  # path of a file
]
_EMAIL_OR_HANDLE = Pattern(r"@(?<!\W@)\w")
_ADDRESS = Pattern(f"(?i){'|'.join(_SHAPES)}")
_MAYBE_ADDRESS = Pattern(
    rf"[@./\\](?:(?<=[@\\])|(?<=\.)(?:{LETTER}{{2}}|(?<=10\.)\d{{4}})|(?<![^ :~.]/)(?<=/)\S)"
)
# A DOI is the same in any case.
_URL_PATH = Pattern(rf"(?i)(?:://(?!(?:dx\.)?doi\.org/)[^/?#]*+|^(?!doi\.org/)[\w.-]+\.{LETTER}+)(?=[/?#])")


def around_addresses(text: str, on_prose: Callable[[str], str], on_address: Callable[[str], str]) -> str:
    """Apply one function to each address, and the other to the text between them."""
    if not _MAYBE_ADDRESS.search(text):
        return on_prose(text)
    if " " not in text:
        return on_address(_unwrapped(text)) if _is_address(text) else on_prose(text)
    pieces = []
    for is_address, words in groupby(text.split(), _is_address):
        if is_address:
            pieces += [on_address(_unwrapped(word)) for word in words]
        else:
            pieces.append(on_prose(" ".join(words)))
    return " ".join(pieces)


def _is_address(word: str) -> bool:
    bare = _unwrapped(word)
    return not bare.isalnum() and bool(_EMAIL_OR_HANDLE.search(bare) or _ADDRESS.search(bare))


def _unwrapped(word: str) -> str:
    return word.lstrip("\"'([").rstrip("\"')].,;:!?")


def address_case(address: str) -> str:
    """Fold case, except in the path of a URL."""
    host = _URL_PATH.search(address) if "/" in address or "?" in address else None
    end = host.end() if host else len(address)
    return address[:end].casefold() + address[end:]
