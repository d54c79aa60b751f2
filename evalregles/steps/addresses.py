"""Words that have the shape of an address, in which every mark counts."""

from collections.abc import Callable
from itertools import groupby

from evalregles.steps.patterns import LETTER, Pattern

# With one dot and no other mark, only the ending tells example.org from Node.js or ASP.NET.
_HOST = (
    rf"(?:^www\.[\w.-]+|\w\.(?:com|org|edu|gov|info|biz|io|eu|fr|be|ch|ca|de|es|it|nl|pt|br|uk|us)\b"
    rf"|{LETTER}{{3}}\.(?!js)[a-z]{{2}}(?![\w'-])"
    rf"|(?:\w[-_]\w{{1,63}}|\w\w\.\w{{2,63}})\.{LETTER}{{2,24}}(?![\w-]))"
)
_SHAPES = [
    r"\w@\w|^@\w",  # e-mail address, handle
    rf"://|{_HOST}|\w\.[a-z]{{2,20}}/\w{{1,200}}[-_/.?=]\w",  # URL, host or file name
    r"\b10\.\d{4,9}/\w",  # DOI
    r"^(?:[~.]{0,2}/[\w.-]+/|[a-z]:\\|\\\\)\w",  # path of a file
]
_ADDRESS = Pattern(f"(?i){'|'.join(_SHAPES)}")
_MAYBE_ADDRESS = Pattern(
    rf"[@./\\](?:(?<=[@\\])|(?<=\.)(?:{LETTER}{{2}}|(?<=10\.)\d{{4}})|(?<![^ :~.]/)(?<=/)\S)"
)
# A DOI is the same in any case.
_URL_PATH = Pattern(rf"(?:://(?!(?:dx\.)?doi\.org/)[^/?#]*+|^(?!doi\.org/)[\w.-]+\.{LETTER}+)(?=[/?#])")


def around_addresses(text: str, on_prose: Callable[[str], str], on_address: Callable[[str], str]) -> str:
    """Apply one function to each address, and the other to the text between them."""
    if not _MAYBE_ADDRESS.search(text):
        return on_prose(text)
    pieces = []
    for is_address, words in groupby(text.split(), _is_address):
        if is_address:
            pieces += [on_address(_unwrapped(word)) for word in words]
        else:
            pieces.append(on_prose(" ".join(words)))
    return " ".join(pieces)


def _is_address(word: str) -> bool:
    return not word.isalnum() and _ADDRESS.search(_unwrapped(word)) is not None


def _unwrapped(word: str) -> str:
    return word.lstrip("\"'([").rstrip("\"')].,;:!?")


def address_case(address: str) -> str:
    """Fold case, except in the path of a URL."""
    host = _URL_PATH.search(address.lower())
    end = host.end() if host else len(address)
    return address[:end].casefold() + address[end:]
