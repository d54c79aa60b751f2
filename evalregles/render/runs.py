"""The sections of a score that come with repeated runs, `--bascet` and confidence."""

from evalregles.base.language import Language
from evalregles.base.paths import short_names
from evalregles.measures.bascet import Bascet, BascetMeasures
from evalregles.measures.confidence import Confidence
from evalregles.measures.distribution import Band, Threshold
from evalregles.render.outline import Block, Chart, Row, Section, Table, Text, field_name, interval, more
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
                short[run.name],
                f"{t.number(run.correct)}/{t.number(run.total)}",
                t.percent(run.accuracy),
                interval(t, run.interval),
                t.percent(run.score),
            ]
        )
        for run in report.runs
    ]
    blocks: list[Block] = [
        Text(spread),
        Table([t("Run"), t("Correct"), t("Accuracy"), t("Interval"), t("Score")], "lrrrr", runs),
    ]
    shaky = sorted((row for row in report.fields if row.correct < row.total), key=lambda row: -row.unstable)
    rows = [
        Row(
            [
                field_name(row.type, row.field, len(report.types) > 1),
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
            Table([t("Field"), t("Unstable"), t("Always wrong")], "lrr", rows),
            *more(t, len(shaky) - room),
        ]
    if listed := repeats.unstable_documents[: room // 4]:
        names = "; ".join(
            f"{field_name(None, d.id)} ({field_name(None, ', '.join(d.fields))})" for d in listed
        )
        blocks += [
            Text(t("Unstable: {documents}.", documents=names)),
            *more(t, min(repeats.unstable, len(repeats.unstable_documents)) - len(listed)),
        ]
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
    def table(first: str, named: list[tuple[str, BascetMeasures | None]]) -> Table:
        rows = [
            Row([name, *(t.number(x, 1) for x in (f.mp, f.mn, f.recall, f.precision, f.overall))])
            for name, f in named
            if f
        ]
        return Table([first, "MP", "MN", t("Recall"), t("Precision"), t("Global /400")], "lrrrrr", rows)

    summary = [
        (t("Minimum"), bascet.min),
        (t("Maximum"), bascet.max),
        (t("Mean"), bascet.mean),
        (t("Mean of best runs"), bascet.best),
    ]
    template = (
        "Above 350: {runs:run|runs}, and {documents:document|documents} at least once. Left out, "
        "with no expected field: {left}."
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
        table(t("Over documents"), summary),
        Text(
            t(
                template,
                runs=bascet.runs_above_350,
                documents=bascet.documents_above_350,
                left=bascet.left_out,
            )
        ),
        *(
            [table(t("Run"), [(short[run.name], run.bascet) for run in report.runs])]
            if len(report.runs) > 1
            else []
        ),
        table(
            t("Weakest documents"), [(field_name(None, document.id), document.mean) for document in weakest]
        ),
        *more(t, len(bascet.documents) - len(weakest)),
        *_charts(bascet.bands, bascet.thresholds, t("Normalised score"), t),
        Table([t("Normalised score"), t("Documents"), t("By best run")], "lrr", bands),
        Table([t("At or above"), t("Documents"), t("Share")], "lrr", thresholds),
    ]


def _confidence(confidence: Confidence, t: Language) -> list[Block]:
    if not confidence.fields:
        return []
    template = (
        "AUROC {auroc:3}, Brier score {brier:3}, calibration error {error:3}, over {n:field|fields}. "
        "Without a confidence, and always reviewed: {without}."
    )
    figures = {"auroc": confidence.auroc, "brier": confidence.brier, "error": confidence.calibration_error}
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
        Text(t(template, n=confidence.fields, without=confidence.without, **figures)),
        Table(
            [t("Target accuracy"), t("Can skip review"), t("Fields"), t("Cut-off"), t("Accuracy")],
            "lrrrr",
            rows,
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
        ),
    ]


def _cutoff(t: Language, cutoff: float | None) -> str:
    """Unrounded, since it is meant to be copied into a pipeline."""
    return "–" if cutoff is None else "≥ " + repr(cutoff).replace(".", "," if t.french else ".")
