"""The step `identifier`: a number that python-stdnum finds valid, in its compact form."""

import keyword
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from evalregles import plain_unicode
from evalregles_values.codes import Code


def build(kind: str) -> Callable[[Any], Code | None]:
    validate = _validator(kind)
    # An ISBN of ten digits and its form in thirteen name one book.
    options = {"convert": True} if kind == "isbn" else {}
    name = "isbn(?:-1[03])?" if kind == "isbn" else kind.rpartition(".")[2]
    label = re.compile(rf"(?i)^{name}(?: ?: ?| )")

    def read(value: Any) -> Code | None:
        text = plain_unicode(str(value)).strip()
        # A dash is a separator to python-stdnum, even where it is a sign.
        if len(text) > 100 or text.startswith("-"):
            return None
        try:
            return Code(kind, validate(label.sub("", text), **options))
        except (ValueError, LookupError):
            return None

    return read


def _validator(kind: str) -> Callable[..., str]:
    # The modules of India and Iceland are `in_` and `is_`.
    path = ".".join(part + "_" * keyword.iskeyword(part) for part in kind.split("."))
    try:
        module: Any = import_module(f"stdnum.{path}") if re.fullmatch(r"\w+(\.\w+)?", kind) else None
    except ImportError:
        module = None
    if not (hasattr(module, "validate") and hasattr(module, "compact")):
        raise ValueError(
            f'"{kind}" is not a kind of number. Name a module of python-stdnum, such as "iban", "isbn", '
            '"eu.vat" or "fr.siret"'
        )
    validate: Callable[..., str] = module.validate
    return validate
