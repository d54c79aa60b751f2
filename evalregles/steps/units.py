"""The units whose case carries a value, and the ways to write a currency."""

from evalregles.steps.patterns import Match, Pattern

CURRENCY_SIGN = "[$¢-¥₠-⃀฿]"
CURRENCY_CODES = frozenset(
    """
    aed afn all amd aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob brl bsd btn bwp byn bzd cad
    cdf chf clp cny cop crc cup cve czk djf dkk dop dzd egp ern etb eur fjd fkp gbp gel ghs gip gmd gnf
    gtq gyd hkd hnl htg huf idr ils inr iqd irr isk jmd jod jpy kes kgs khr kmf kpw krw kwd kyd kzt lak
    lbp lkr lrd lsl lyd mad mdl mga mkd mmk mnt mop mru mur mvr mwk mxn myr mzn nad ngn nio nok npr nzd
    omr pab pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd scr sdg sek sgd shp sle sos srd ssp stn
    syp szl thb tjs tmt tnd top try ttd twd tzs uah ugx usd uyu uzs ves vnd vuv wst xaf xcd xcg xof xpf
    yer zar zmw zwg
    """.split()
)
CURRENCIES = CURRENCY_CODES | frozenset(
    """
    rp rm rs kr zł zl kč kc ft lei dh cfa fcfa rmb руб грн лв 円 元 원 रु
    euro euros dollar dollars franc francs pound pounds livre livres yen yuan peso pesos rupee rupees
    """.split()
)

# Of two real units that differ only by case, one keeps its case, and the other takes the sloppy spellings:
# MW stays, while mW and mw fold alike.
_CASED_UNITS = [
    "M(?:[WVAJNUCFHΩ]|W[cpe]|IU|UI|Ah|Sv|Gy|Ci|[Oo]hm)|М(?:Вт|В|Ом)|P[WJ]",  # mega and peta
    "m(?:Hz|Wh|Pa|Bq|eV|VA)|м(?:Гц|Па)",  # milli, where mega is the usual one
    "[kKMGTP]i?b|[kKMGT]Bps",  # bits and bytes
    "[mμunpf]M|[mμun]S|mT|Nm|pA|Cal",  # molar, siemens, tesla, newton metre, ampere, calorie
    rf"M(?! ?{CURRENCY_SIGN}|/)|[GT](?=/[Ll]\b)",  # molar, not metre; cells in a litre, not grams
]
_CASED_UNIT = Pattern(rf"[\d/][ ,\n]{{0,3}}+({'|'.join(_CASED_UNITS)})(?![^\W_])")
_MILLIONS = Pattern(rf"{CURRENCY_SIGN} ?[\d.,]+ ?M\Z")


def case_outside_units(text: str) -> str:
    if not _CASED_UNIT.search(text):
        return text.casefold()
    pieces, start = [], 0
    for unit in _CASED_UNIT.finditer(text):
        if not _is_millions(unit):
            # "kb" needs a capital to differ from a folded "KB".
            pieces += [text[start : unit.start(1)].casefold(), unit[1].replace("k", "K")]
            start = unit.end()
    return "".join(pieces) + text[start:].casefold()


def _is_millions(unit: Match) -> bool:
    return _MILLIONS.search(unit.string, max(unit.start() - 20, 0), unit.end()) is not None
