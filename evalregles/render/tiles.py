"""The few figures that open the page."""

from typing import TYPE_CHECKING

from evalregles.base.language import Language
from evalregles.render import links
from evalregles.render.figures import interval_of, measure_names
from evalregles.render.outline import Bar, Tile
from evalregles.render.summary import field_counts, perfect_counts, value_counts, with_interval
from evalregles.report.score import ScoreData

if TYPE_CHECKING:  # a score need not load them
    from evalregles.report.audit import AuditData
    from evalregles.report.comparison import ComparisonData

MOST_SYSTEMS = 4


def of_score(report: ScoreData, t: Language) -> list[Tile]:
    total, documents, link = report.total, report.documents, links.differences()
    measures = {
        "accuracy": Tile(
            t("Accuracy"),
            t.percent(total.accuracy),
            field_counts(total, t) + with_interval(total.interval, t),
            bar=Bar(0, total.accuracy or 0, total.interval, report.empty_baseline or None),
            link=link,
        ),
        "f1": Tile(
            "F1",
            t.percent(total.f1),
            value_counts(total.values, t) + with_interval(total.f1_interval, t),
            bar=Bar(0, total.f1 or 0, total.f1_interval),
            link=link,
        ),
    }
    score = Tile(
        t("Score"), t.percent(total.score), t("With part credit"), "", Bar(0, total.score or 0), link=link
    )
    perfect = perfect_counts(documents, len(report.runs), t)
    leading = measures.pop(report.measure, score)
    return [
        leading,
        *measures.values(),
        Tile(t("Documents"), t.number(documents.gold), perfect, link=links.documents()),
    ]


def of_comparison(report: "ComparisonData", short: dict[str, str], t: Language) -> list[Tile]:
    tiles, measure = [], report.measure
    for number in report.ranked()[:MOST_SYSTEMS]:
        system, detail = report.systems[number], t("The baseline")
        if number:
            total = report.comparisons[number - 1].total
            detail = t("{fixed:field|fields} fixed, {broken} broken", fixed=total.fixed, broken=total.broken)
        ratio = system.total.value_of(measure)
        tiles.append(
            Tile(
                f"{short[system.name]} · {measure_names(t)[measure]}",
                t.percent(ratio),
                detail,
                bar=Bar(0, ratio or 0, interval_of(system.total, measure)),
                link=links.differences(system=number),
            )
        )
    return tiles


def of_audit(report: "AuditData", t: Language) -> list[Tile]:
    levels = [finding.level for finding in report.findings]
    errors, reviews = levels.count("error"), levels.count("review")
    signed = sum(finding.signed is not None for finding in report.findings)
    return [
        Tile(t("To mend"), t.number(errors), t("Rules that hide real errors"), "bad" if errors else "quiet"),
        Tile(
            t("To sign for"),
            t.number(reviews),
            t("Losses that only a person can judge"),
            "weak" if reviews else "quiet",
        ),
        Tile(t("Signed"), t.number(signed), t("Losses that someone has accepted"), "" if signed else "quiet"),
    ]
