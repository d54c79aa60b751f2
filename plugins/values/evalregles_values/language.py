"""The step `language`."""

from collections.abc import Callable, Sequence

from babel.core import get_global

from evalregles_number import load_locale
from evalregles_values.codes import Code, code_reader

NOT_LANGUAGES = {"mis", "mul", "root", "und", "zxx"}
# CLDR maps these to a wider or a neighbouring language, as Mandarin to Chinese.
NARROWER = frozenset(
    """
    als arb ayr azj cld cls cmn cwd drh ekk esk fat fuc gaz gug hbs ike khk kmr knc kng kpv lvs mol npi ojg
    ory pbu pes plt prp quz src swh tgl twi uzn ydd zsm zyb
    """.split()
)


def build(languages: Sequence[str] = ("fr", "en")) -> Callable[[str], Code | None]:
    known = set(load_locale("en").languages) - NOT_LANGUAGES
    names = [
        (name, code)
        for locale in map(load_locale, languages)
        for code, name in locale.languages.items()
        if code in known
    ]
    codes = [(code, code) for code in known]
    for alias, code in get_global("language_aliases").items():
        if len(alias) == 3 and len(code) == 2 and code in known and alias not in NARROWER | known:
            codes.append((alias, code))
    return code_reader("language", names, codes)
