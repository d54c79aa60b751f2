"""A loss as a finding: its points, and the waiver that signs for it or the TOML that would."""

from collections.abc import Iterator

from msgspec import Struct

from evalregles.auditing.finding import Example, Finding, Points, finding
from evalregles.auditing.ledger import Ledger
from evalregles.auditing.leniencies import EXCLUSIONS
from evalregles.base.language import say
from evalregles.base.paths import inline_toml, key_path
from evalregles.rules.model import EVERY_LOSS, Loss, Origin, Rules, table_path
from evalregles.scoring.tally import PathKey

REASON_TO_WRITE = "…"
MEANINGS = {
    "digits": say("A changed digit passes as equal."),
    "sign": say("A sign or a comparator that is added, dropped or turned passes as equal."),
    "unit": say("Another unit or currency passes as equal."),
    "negation": say("A value and its negation pass as equal."),
    "letters": say("A changed letter or ending passes as equal."),
    "words": say("Words that are dropped, added or replaced pass as equal."),
    "order": say("Words in another order pass as equal."),
    "repeats": say("A repeated item or word passes as equal."),
    "merged": say("Gold values that `text` keeps apart become one."),
    "nulls": say("A real answer counts as no answer."),
    "near": say("Values that are only close pass as equal."),
}
MOSTLY_WRONG = say("Most wrong values pass as close enough.")


class Discarded(Struct):
    """One loss at one path, before its waiver is looked for."""

    loss: Loss
    where: PathKey
    settings: list[str]
    examples: list[Example]
    is_error: bool = False
    count: int = 0
    """Of the values that are left out."""


class Waiver(Struct):
    """The `waive` and the `reason` of one table."""

    losses: list[str]
    reason: str | None
    origin: Origin | None


def signed_findings(rules: Rules, discarded: list[Discarded], ledger: Ledger | None) -> Iterator[Finding]:
    """One for each loss. Then a note for each waiver that signs for nothing, if predictions can tell."""
    used: set[tuple[Origin | None, str]] = set()
    for loss in discarded:
        result = finding("blind", loss.where, _message(loss, ledger), *loss.examples)
        result.loss, result.settings = loss.loss, loss.settings
        result.points = _points(loss, ledger) if ledger else None
        waivers = list(_waivers_around(rules, loss))
        naming = [w for w in waivers if loss.loss in w.losses or EVERY_LOSS in w.losses]
        used |= {(waiver.origin, name) for waiver in naming for name in (loss.loss, EVERY_LOSS)}
        # A waiver that was pasted without writing its reason is not signed yet.
        if reasons := [waiver.reason for waiver in naming if waiver.reason != REASON_TO_WRITE]:
            result.signed = reasons[0]
        else:
            result.level = "error" if loss.is_error else "review"
            result.toml = _toml(rules, loss, waivers[0])
        yield result
    for declaration in rules.declarations if ledger else ():
        origin = declaration.origin.at("waive")
        for name in declaration.table.get("waive", ()):
            if (origin, name) not in used and not origin.extended:
                message = say("The waiver for `{loss}` signs for nothing on this data.", loss=name)
                yield finding("idle", PathKey(declaration.type, declaration.path), message)


def _message(loss: Discarded, ledger: Ledger | None) -> str:
    if loss.loss != "left_out":
        return MOSTLY_WRONG if loss.loss == "near" and loss.is_error else MEANINGS[loss.loss]
    if ledger:
        template = "`{key}` keeps {n:difference|differences} out of the score."
    else:
        template = "`{key}` keeps {n:gold value|gold values} out of the score."
    return say(template, key=loss.settings[0], n=loss.count)


def _points(loss: Discarded, ledger: Ledger) -> Points:
    where = loss.where
    lines = [
        line.points
        for line in ledger.steps
        if line.points and line.setting in loss.settings and where.type in (None, line.type)
        if where.path[:1] in ((), (line.field,))
    ]
    return Points(sum((points.accuracy for points in lines), 0.0), sum((points.f1 for points in lines), 0.0))


def _is_exclusion(loss: Discarded) -> bool:
    return loss.loss == "left_out" and loss.settings[0] in EXCLUSIONS


def _waivers_around(rules: Rules, loss: Discarded) -> Iterator[Waiver]:
    """From the loss's own place outwards."""
    if _is_exclusion(loss):
        yield Waiver(rules.gold.waive, rules.gold.reason, None)
    document_type, path = loss.where
    for depth in range(len(path), -1, -1):
        rule = rules.at(document_type, path[:depth])
        yield Waiver(rule.waive, rule.reason, rule.origins.get("waive"))


def _toml(rules: Rules, loss: Discarded, present: Waiver) -> str:
    document_type, path = loss.where
    # Signed for one type only where the rules tell types apart.
    is_typed = any(d.type == document_type and d.path == path[: len(d.path)] for d in rules.declarations)
    table = ("gold",) if _is_exclusion(loss) else table_path(document_type if is_typed else None, path)
    waive = inline_toml(list(dict.fromkeys([*present.losses, loss.loss])))
    return f"[{key_path(table)}]\nwaive = {waive}\nreason = {inline_toml(present.reason or REASON_TO_WRITE)}"
