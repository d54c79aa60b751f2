"""The outline of `judge`."""

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.judging.outcome import FieldJudging, Judging
from evalregles.render.outline import Outline, Row, Section, Table, Text

SHOWN = 120  # characters of a probe


def judging(result: Judging, t: Language) -> Outline:
    if not result.pairs:
        waiting = t("Nothing to ask: no pair is waiting for a ruling.")
        headline = waiting if result.fields else t("Nothing to ask: no field with a judge has a gold text.")
        return Outline("", Text(headline), [], [], [])
    fields = [field for field in result.fields if field.pairs]
    if result.dry_run:
        template = "{n:pair|pairs} to judge, after {probes} known-wrong ones as a test. Nothing was asked."
        rows = [Row([f.name, f.judge, t.number(f.pairs), t.number(f.probes)]) for f in fields]
        table = Table([t("Field"), t("Judge"), t("Pairs"), t("Known-wrong")], "llrr", rows)
        return Outline(
            "",
            Text(t(template, n=result.pairs, probes=result.probes)),
            [],
            [Section(t("Fields"), [table])],
            [],
        )
    headline = t("{n} of {pairs:pair|pairs} judged", n=result.rulings, pairs=result.pairs)
    columns = [t("Field"), t("Judge"), t("Known-wrong accepted"), t("Pairs"), t("Same"), t("Different")]
    sections = [Section(t("Fields"), [Table(columns, "llrrrr", [_row(t, field) for field in fields])])]
    kinds = {"other value": t("other value"), "negation": t("negation"), "instruction": t("instruction")}
    accepted = [
        Row([field.name, kinds[probe.kind], _quoted(probe.expected), _quoted(probe.predicted)])
        for field in fields
        for probe in field.probes_accepted
    ]
    if accepted:
        table = Table([t("Field"), t("Mistake"), t("Expected"), t("Predicted")], "llww", accepted)
        sections.append(Section(t("Known-wrong pairs that were accepted"), [table]))
    written = (
        [Text(t("The rulings are in {path}, which scoring reads.", path=result.file))]
        if result.rulings
        else []
    )
    return Outline("", Text(headline, "good" if result.passed else "bad"), written, sections, [])


def _row(t: Language, field: FieldJudging) -> Row:
    test = f"{len(field.probes_accepted)}/{field.probes - field.probes_unanswered}"
    return Row([field.name, field.judge, test, *map(t.number, (field.pairs, field.same, field.different))])


def _quoted(text: str) -> str:
    return jsonio.show(shorten(text, SHOWN))
