"""The sentences that open and close a report: its figures, its documents and its sources."""

from evalregles.base.language import Language
from evalregles.base.problems import shorten
from evalregles.render import links
from evalregles.render.outline import Text
from evalregles.report.common import ReportData
from evalregles.report.decisions import DecisionFigures
from evalregles.report.figures import Documents, Tracked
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
    total, values = report.total, report.total.values
    accuracy = t(
        "Accuracy {accuracy:%}{interval}: {correct} of {total:field is|fields are} wholly right.",
        accuracy=total.accuracy,
        interval=with_interval(total.interval, t),
        correct=total.correct,
        total=total.total,
    )
    f1 = t(
        "F1 {f1:%}{interval}: {matched:value|values} matched, {predicted} predicted, {expected} expected.",
        f1=total.f1,
        interval=with_interval(total.f1_interval, t),
        matched=values.matched,
        predicted=values.predicted,
        expected=values.expected,
    )
    return [Text(f1), Text(accuracy)] if report.measure == "f1" else [Text(accuracy), Text(f1)]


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
    if run_count > 1:
        template = (
            "{n:document|documents} in {runs} runs: {perfect} of those {all} answers {perfect:~has|have} "
            "no error."
        )
    else:
        template = "{n:document|documents}, {perfect} with no error."
    lines = [
        Text(
            t(
                template,
                n=documents.gold,
                runs=run_count,
                perfect=documents.perfect,
                all=documents.gold * run_count,
            )
        )
    ]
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


def footer(t: Language, report: ReportData) -> list[str]:
    if (origin := report.provenance) is None:
        return [t("Rules signature {signature}", signature=report.signature)]
    named = [
        (t("Rules"), origin.rules),
        (t("Gold"), origin.gold),
        *((t("Predictions"), run) for run in origin.predictions),
    ]
    lines = [
        t(
            "{title}: {name} (SHA-256 {hash})",
            title=title,
            name=shorten(each.name, 300),
            hash=each.hash[:SHORT_HASH],
        )
        for title, each in named
        if each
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
