"""The sentences that open and close a report: its figures, its documents and its sources."""

from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.render import links
from evalregles.render.outline import Text
from evalregles.report.common import Named, Provenance, ReportData
from evalregles.report.decisions import DecisionFigures
from evalregles.report.figures import Documents, Figures, Tracked, ValueCounts
from evalregles.report.score import ScoreData

SHORT_HASH = 12


def headline(report: ScoreData, t: Language) -> Text:
    total = report.total
    if report.measure == "f1":
        return Text(t("F1 {f1:%}, over {n:gold value|gold values}", f1=total.f1, n=total.values.expected))
    if report.measure == "score":
        return Text(t("Score {score:%}, over {n:field|fields}", score=total.score, n=total.total))
    return Text(
        t(
            "{correct}/{total} fields correct ({accuracy:%})",
            correct=total.correct,
            total=total.total,
            accuracy=total.accuracy,
        )
    )


def measures(report: ScoreData, t: Language) -> list[Text]:
    total = report.total
    accuracy = t(
        "Accuracy {accuracy:%}{interval}: {counts}.",
        accuracy=total.accuracy,
        interval=with_interval(total.interval, t),
        counts=field_counts(total, t),
    )
    f1 = t(
        "F1 {f1:%}{interval}: {counts}.",
        f1=total.f1,
        interval=with_interval(total.f1_interval, t),
        counts=value_counts(total.values, t),
    )
    return [Text(f1), Text(accuracy)] if report.measure == "f1" else [Text(accuracy), Text(f1)]


def field_counts(total: Figures, t: Language) -> str:
    template = "{correct} of {total:field is|fields are} wholly right"
    return t(template, correct=total.correct, total=total.total)


def value_counts(values: ValueCounts, t: Language) -> str:
    template = "{matched:value|values} matched, {predicted} predicted, {expected} expected"
    return t(template, matched=values.matched, predicted=values.predicted, expected=values.expected)


def perfect_counts(documents: Documents, run_count: int, t: Language) -> str:
    """The words that follow the number of documents."""
    perfect, answers = documents.perfect, documents.gold * run_count
    if run_count <= 1:
        return t("{perfect} with no error", perfect=perfect) if perfect else t("none free of errors")
    if not perfect:
        return t("in {runs} runs: none of those {all} answers is free of errors", runs=run_count, all=answers)
    template = "in {runs} runs: {perfect} of those {all} answers {perfect:~has|have} no error"
    return t(template, runs=run_count, perfect=perfect, all=answers)


def cautions(report: ScoreData, t: Language) -> list[Text]:
    """What a reader must know before trusting the measures."""
    total, lines = report.total, []
    if (empty := report.empty_baseline or 0) > 0.5:
        template = (
            "Most gold fields are null: answering null everywhere would get an accuracy of {empty:%}. Go "
            "by F1."
        )
        lines.append(Text(t(template, empty=empty), "weak"))
    elif empty:
        lines.append(Text(t("Answering null everywhere would get an accuracy of {empty:%}.", empty=empty)))
    if total.weighted_score != total.score:
        lines.append(
            Text(
                t(
                    "Score {score:%}; weighted, {weighted:%}.",
                    score=total.score,
                    weighted=total.weighted_score,
                )
            )
        )
    if unscored := sum(row.count if row.values is None else row.values for row in report.unscored):
        lines.append(Text(t("{n:predicted value is|predicted values are} not scored.", n=unscored)))
    return lines + unjudged(t, report.unjudged) + decisions(t, report.decisions)


def unjudged(t: Language, count: int) -> list[Text]:
    template = "{n:pair is|pairs are} not yet judged, and so wrong. Run `evalregles judge`."
    return [Text(t(template, n=count), "weak")] if count else []


def decisions(t: Language, figures: DecisionFigures | None) -> list[Text]:
    if figures is None:
        return []
    template = (
        "{n:verdict rests|verdicts rest} on decisions. Without them, accuracy is {accuracy:%} and F1 {f1:%}."
    )
    lines = [Text(t(template, n=figures.verdicts, accuracy=figures.without.accuracy, f1=figures.without.f1))]
    if figures.stale:
        template = "{n:decision is|decisions are} stale: the gold or the judge has changed. See {where}."
        lines.append(Text(t(template, n=figures.stale, where=figures.stale_lines[0]), "weak"))
    if figures.unused:
        lines.append(Text(t("{n:decision is|decisions are} unused on this data.", n=figures.unused), "quiet"))
    return lines


def coverage(t: Language, documents: Documents, run_count: int, system: int | None = None) -> list[Text]:
    counts = perfect_counts(documents, run_count, t)
    lines = [Text(t("{n:document|documents}, {counts}.", n=documents.gold, counts=counts))]
    if documents.failed:
        reasons = (
            t("{reason} ({n})", reason=failure_name(t, r), n=n)
            for r, n in documents.failed_by_reason.items()
            if n
        )
        template = "{n:answer|answers} could not be scored, and {n:~counts|count} as wrong: {reasons}."
        sentence = t(template, n=documents.failed, reasons=", ".join(reasons))
        lines.append(Text(sentence, "weak", links.documents(show="failed", system=system)))
    if documents.repaired:
        lines.append(
            Text(t("{n:prediction was|predictions were} repaired before scoring.", n=documents.repaired))
        )
    left_out = [
        (
            documents.excluded,
            t("{n:gold document|gold documents} that the rules exclude", n=documents.excluded),
        ),
        (
            documents.unknown,
            t("{n:prediction|predictions} with an id that the gold lacks", n=documents.unknown),
        ),
        (
            documents.skipped_predictions,
            t("{n:prediction|predictions} skipped by `id_pattern`", n=documents.skipped_predictions),
        ),
    ]
    if parts := [text for count, text in left_out if count]:
        lines.append(Text(t("Left out: {parts}.", parts=", ".join(parts))))
    return lines


def failure_name(t: Language, reason: str | None) -> str:
    names = {
        "absent": t("no prediction"),
        "null": t("null prediction"),
        "invalid": t("invalid prediction"),
        "unreadable": t("unreadable prediction"),
        "empty": t("none of the fields in the prediction"),
    }
    return names[reason or "absent"]


def tracked_line(t: Language, tracked: Tracked) -> str:
    total, mean = (significant(t, number) for number in (tracked.sum, tracked.mean))
    template = "{name}: {sum} in all, {mean} on average, over {n:prediction|predictions}."
    return t(template, name=tracked.name, sum=total, mean=mean, n=tracked.count)


def significant(t: Language, number: float | None) -> str:
    """To four significant digits at least, without the zeros that end a decimal."""
    decimals = len(f"{float(f'{number or 0:.4g}'):.12f}".rstrip("0").partition(".")[2])
    return t.number(number, decimals)


def inputs_by_role(origin: Provenance) -> list[tuple[str, Named]]:
    gold = [("gold", origin.gold)] if origin.gold else []
    return [("rules", origin.rules), *gold, *(("predictions", run) for run in origin.predictions)]


def footer(t: Language, report: ReportData) -> list[str]:
    if (origin := report.provenance) is None:
        return [t("Rules signature {signature}", signature=report.signature)]
    titles = {"rules": t("Rules"), "gold": t("Gold"), "predictions": t("Predictions")}
    lines = [
        t(
            "{title}: {name} (SHA-256 {hash})",
            title=titles[role],
            name=shorten(each.name, 300),
            hash=each.hash[:SHORT_HASH],
        )
        for role, each in inputs_by_role(origin)
    ]
    return [
        *lines,
        t(
            "evalregles {version}, rules signature {signature}",
            version=origin.version,
            signature=report.signature,
        ),
    ]


def with_interval(bounds: tuple[float, float] | None, t: Language) -> str:
    return t(" (95% interval {low:%} to {high:%})", low=bounds[0], high=bounds[1]) if bounds else ""
