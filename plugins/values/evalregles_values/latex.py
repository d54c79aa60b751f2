"""The step `latex`. Pylatexenc drops what it does not know, so each node is checked first."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from evalregles_values.extras import require

ACCENTS = frozenset("`'^\"~=.bcdHkruv")
STYLES = frozenset(
    """
    emph textbf textit textmd textnormal textrm textsc textsf textsl texttt textup text mbox mathrm
    ensuremath em bf it rm sc sf sl tt bfseries itshape scshape relax protect - /
    """.split()
)
SYMBOLS = {"LaTeX": "LaTeX", "TeX": "TeX", "%": "%", "\\": " "}
LIGATURES = {"--": "–", "---": "—", "``": "“", "''": "”"}


class Unreadable(Exception):
    """Converting this would lose something."""


def build() -> Callable[[str], str | None]:
    require("pylatexenc", "bibtex")
    return read


def read(text: str) -> str | None:
    from pylatexenc.latexwalker import LatexWalker, LatexWalkerError

    # Without its braces, x^{a+b} would be x^a+b.
    if not re.search(r"[\\{~]|--|``", text) or re.search(r"[_^]\{[^}]{2}", text.replace("\\^", "")):
        return None
    # In a value, % opens no comment. A tilde is a space after a word, and "about" or "to" elsewhere.
    text = re.sub(r"(\\.)|%", lambda match: match[1] or r"\%", text)
    text = re.sub(r"(?:(?<=[^\W\d])|(?<=[.,}]))~(?=[\w{\\])|(?<=\d)~(?=[^\W\d])", " ", text)
    try:
        printed = _printed(LatexWalker(text, tolerant_parsing=False).get_latex_nodes()[0])
    except (Unreadable, LatexWalkerError, RecursionError, IndexError):  # the last, on a text cut short
        return None
    return unicodedata.normalize("NFC", printed) if printed.strip() else None


def _printed(nodes: Iterable[Any]) -> str:
    return "".join(_of_node(node) for node in nodes if node is not None)


def _of_node(node: Any) -> str:
    from pylatexenc import latexwalker

    if isinstance(node, latexwalker.LatexCharsNode):
        return str(node.chars)
    if isinstance(node, latexwalker.LatexSpecialsNode):
        return str(LIGATURES.get(node.specials_chars, node.specials_chars))
    if isinstance(node, latexwalker.LatexMacroNode):
        return _of_macro(node)
    if isinstance(node, latexwalker.LatexGroupNode):
        return _printed(node.nodelist)
    if isinstance(node, latexwalker.LatexMathNode) and not _is_between_prices(node):
        return _printed(node.nodelist)
    raise Unreadable


def _is_between_prices(node: Any) -> bool:
    """As in "$5-$6" or "5$ or 6$"."""
    text, end = node.parsing_state.s, node.pos + node.len
    is_beside_digit = text[node.pos - 1 : node.pos].isdecimal() or text[end : end + 1].isdecimal()
    return is_beside_digit and not re.search(r"[\\^_]", node.latex_verbatim())


def _of_macro(node: Any) -> str:
    name = node.macroname
    argument = _printed(node.nodeargd.argnlist if node.nodeargd else ())
    if name in STYLES:
        return argument
    if name in ACCENTS and len(argument) == 1:
        return str(_converter().node_to_text(node))
    specification = _converter().latex_context.get_macro_spec(name)
    symbol = SYMBOLS.get(name) or (specification and specification.simplify_repl)
    if argument or not isinstance(symbol, str) or not (len(symbol) == 1 or name in SYMBOLS):
        raise Unreadable
    return symbol


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()
