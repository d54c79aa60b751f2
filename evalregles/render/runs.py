"""The sections of a score that come with repeated runs, `--bascet` and confidence."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal

from evalregles.base.language import Language
from evalregles.base.paths import short_names
from evalregles.base.problems import shorten
from evalregles.measures.bascet import Bascet, BascetMeasures
from evalregles.measures.confidence import Confidence
from evalregles.measures.distribution import Band, Threshold
from evalregles.render import links
from evalregles.render.outline import (
    Block,
    Cell,
    Chart,
    Row,
    Section,
    Table,
    Text,
    field_name,
    interval,
    more,
    names,
)
from evalregles.report.score import Repeats, ScoreData


def sections(report: ScoreData, t: Language, room: int) -> list[Section]:
    return [
        Section(t("Repeated runs"), _repeats(report, report.repeats, t, room) if report.repeats else []),
        Section(t("BASCET measures"), _bascet(report, report.bascet, t, room) if report.bascet else []),
        Section(t("Confidence"), _confidence(report.confidence, t) if report.confidence else []),
    ]


def _repeats(report: ScoreData, repeats: Repeats, t: Language, room: int) -> list[Block]:
    template = "Mean accuracy {mean:%}, from {low:%} to {high:%}; standard deviation {deviation:1} points."
    spread = t(
        template, mean=repeats.mean, low=repeats.min, high=repeats.max, deviation=100 * repeats.deviation
    )
    short = short_names([run.name for run in report.runs])
    runs = [
        Row(
            [
                Cell(short[run.name], link=links.differences(run=number)),
                f"{t.number(run.correct)}/{t.number(run.total)}",
                t.percent(run.accuracy),
                interval(t, run.interval),
                t.percent(run.score),
            ]
        )
        for number, run in enumerate(report.runs)
    ]
    blocks: list[Block] = [
        Text(spread),
        Table(
            [t("Run"), t("Correct"), t("Accuracy"), t("Interval"), t("Score")],
            "lrrrr",
            runs,
            title=t("Each run"),
        ),
    ]
    typed = len(report.types) > 1
    shaky = sorted((row for row in report.fields if row.correct < row.total), key=lambda row: -row.unstable)
    rows = [
        Row(
            [
                Cell(
                    field_name(row.type, row.field, typed),
                    link=links.differences(type=row.type if typed else None, field=row.field),
                ),
                t.number(row.unstable),
                t.number(row.always_wrong),
            ]
        )
        for row in shaky[:room]
    ]
    if rows:
        template = (
            "Documents with an unstable field, right in some runs only: {unstable}. "
            "With one that is always wrong: {wrong}."
        )
        blocks.append(Text(t(template, unstable=repeats.unstable, wrong=repeats.always_wrong)))
        blocks += [
            Table(
                [t("Field"), t("Unstable"), t("Always wrong")], "lrr", rows, title=t("Documents, by field")
            ),
            *more(t, len(shaky) - room, "fields"),
        ]
    listed = [
        Cell(f"{field_name(None, d.id)} ({shorten(', '.join(d.fields), 80)})", link=links.document(d.id))
        for d in repeats.unstable_documents[: room // 4]
    ]
    blocks += names(t, t("The most unstable documents"), listed)
    blocks += more(t, len(repeats.unstable_documents) - len(listed), "documents")
    return blocks + (
        [] if report.bascet else _charts(repeats.bands, repeats.thresholds, t("Accuracy (%)"), t)
    )


def _charts(bands: list[Band], thresholds: list[Threshold], measure: str, t: Language) -> list[Block]:
    tallest = 0, max(1, *(max(band.documents, band.best_runs) for band in bands))
    shares = [(float(row.threshold), 100 * row.share) for row in thresholds]
    return [
        Chart(
            t("Mean of the runs"),
            "bars",
            [(b.low, b.documents) for b in bands],
            measure,
            t("Documents"),
            y_range=tallest,
        ),
        Chart(
            t("Best run"),
            "bars",
            [(b.low, b.best_runs) for b in bands],
            measure,
            t("Documents"),
            y_range=tallest,
        ),
        Chart(t("At or above a threshold"), "line", shares, measure, t("Documents (%)"), (30, 90), (0, 100)),
    ]


def _bascet(report: ScoreData, bascet: Bascet, t: Language, room: int) -> list[Block]:
    def table(title: str, first: str, named: Sequence[tuple[str | Cell, BascetMeasures | None]]) -> Table:
        rows = [
            Row([name, *(t.number(x, 1) for x in (f.mp, f.mn, f.recall, f.precision, f.overall))])
            for name, f in named
            if f
        ]
        headers = [first, "MP", "MN", t("Recall"), t("Precision"), t("Global /400")]
        return Table(headers, "lrrrrr", rows, title=title)

    summary = [
        (t("Minimum"), bascet.min),
        (t("Maximum"), bascet.max),
        (t("Mean"), bascet.mean),
        (t("Mean of best runs"), bascet.best),
    ]
    template = "Above 350 out of 400: {runs:answer|answers}, on {documents:document|documents}."
    above = t(template, runs=bascet.runs_above_350, documents=bascet.documents_above_350)
    if bascet.left_out:
        above += " " + t("Left out, with no expected field: {n:document|documents}.", n=bascet.left_out)
    legend = t(
        "MP is the mean score of the expected fields, weighted by their length, and MN their plain mean. "
        "With recall and precision, each out of 100, they add up to the global measure."
    )
    short = short_names([run.name for run in report.runs])
    weakest = sorted(bascet.documents, key=lambda document: document.mean.overall)[: room // 2]
    bands = [
        Row([f"{band.low}–{band.high}", t.number(band.documents), t.number(band.best_runs)])
        for band in bascet.bands
    ]
    thresholds = [
        Row([t.number(row.threshold), t.number(row.documents), t.percent(row.share)])
        for row in bascet.thresholds
    ]
    return [
        Text(legend, "quiet"),
        table(t("Over all documents"), "", summary),
        Text(above),
        *(
            [table(t("Each run"), t("Run"), [(short[run.name], run.bascet) for run in report.runs])]
            if len(report.runs) > 1
            else []
        ),
        table(
            t("Weakest documents"),
            t("Document"),
            [(Cell(field_name(None, d.id), link=links.document(d.id)), d.mean) for d in weakest],
        ),
        *more(t, len(bascet.documents) - len(weakest), "documents"),
        *_charts(bascet.bands, bascet.thresholds, t("Normalised score"), t),
        Table(
            [t("Normalised score"), t("Documents"), t("By best run")],
            "lrr",
            bands,
            title=t("Documents by score"),
        ),
        Table(
            [t("At or above"), t("Documents"), t("Share")],
            "lrr",
            thresholds,
            title=t("Documents at or above a threshold"),
        ),
    ]


def _confidence(confidence: Confidence, t: Language) -> list[Block]:
    if not confidence.fields:
        return []
    counts = t("{n:field has|fields have} a confidence.", n=confidence.fields)
    if confidence.without:
        counts += " " + t("{n:other has|others have} none, and must be reviewed.", n=confidence.without)
    measures = [
        (
            "AUROC",
            confidence.auroc,
            t("The chance that a right field is rated above a wrong one; 0.5 is a coin toss"),
        ),
        (
            t("Brier score"),
            confidence.brier,
            t("The mean squared gap between confidence and outcome; 0 is perfect"),
        ),
        (
            t("Calibration error"),
            confidence.calibration_error,
            t("The mean gap between confidence and accuracy; 0 is perfect"),
        ),
    ]
    marks = [
        (100 * cut.coverage, 100 * cut.accuracy, _cutoff(t, cut.cutoff))
        for cut in confidence.automation
        if cut.accuracy
    ]
    rows = [
        Row(
            [
                t.percent(cut.target),
                t.percent(cut.coverage),
                t.number(cut.fields),
                _cutoff(t, cut.cutoff),
                t.percent(cut.accuracy),
            ]
        )
        for cut in confidence.automation
    ]
    reliability = [(100 * group.confidence, 100 * group.accuracy) for group in confidence.reliability]
    curve = [(100 * cut.coverage, 100 * (cut.accuracy or 0)) for cut in confidence.curve]
    floor = min(90, 10 * (min(y for _, y in curve) // 10))
    return [
        Text(counts),
        Table(
            [t("Measure"), t("Value"), t("Meaning")],
            "lrw",
            [Row([name, t.number(figure, 3), Cell(meaning, "quiet")]) for name, figure, meaning in measures],
            title=t("How well it tells right from wrong"),
        ),
        Table(
            [t("Target accuracy"), t("Can skip review"), t("Fields"), t("Cut-off"), t("Accuracy")],
            "lrrrr",
            rows,
            title=t("What can skip review"),
        ),
        Chart(
            t("Reliability"),
            "line",
            reliability,
            t("Confidence (%)"),
            t("Accuracy (%)"),
            y_range=(0, 100),
            diagonal=True,
        ),
        Chart(
            t("Coverage"),
            "line",
            curve,
            t("Fields that skip review (%)"),
            t("Accuracy (%)"),
            y_range=(floor, 100),
            marks=list(dict.fromkeys(marks)),
        ),
    ]


def _cutoff(t: Language, cutoff: float | None) -> str:
    """Rounded up, so that copied into a pipeline it lets no more through."""
    if cutoff is None:
        return "–"
    exact = Decimal(repr(cutoff))
    step = Decimal(1).scaleb((1 - exact).adjusted() - 2)  # three digits of what is short of 1
    rounded = exact.quantize(step, ROUND_CEILING).normalize()
    return f"≥\u00a0{rounded:f}".replace(".", "," if t.french else ".")
