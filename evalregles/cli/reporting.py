"""Running a command that makes a report: its files, its output and its exit code."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalregles.base.language import Language
from evalregles.base.problems import EvalreglesError
from evalregles.cli.console import FAILED, ProgressBar, is_terminal, note, print_out, wants_colour

NOTED_HINTS = 5


def run_command(
    command: Callable[..., Any],
    *data: Any,
    format_name: str,
    reports: tuple[str, ...],
    lang: str,
    redact: bool,
    exports: tuple[str, ...] | None = None,
    **options: Any,
) -> None:
    """`exports` is None for a command that has no tables."""
    from evalregles.render.files import format_of, refuse_inputs

    # A wrong name is refused before the work, not after.
    formats = {format_name, *(format_of(Path(path)) for path in reports)}
    tables = list(map(_export, exports or ()))
    paths = [*map(Path, reports), *(path for _, path in tables)]
    if exports and len({path.absolute() for path in paths}) < len(paths):
        raise EvalreglesError("Two outputs have one name. Give each its own file.")
    if exports is not None:
        options["details"] = _rows_to_keep(command.__name__, formats, {name for name, _ in tables})
    with ProgressBar() as progress:
        report = command(*data, progress=progress, **options)
    if redact:
        report = report.redact()
    refuse_inputs(paths, report.details.inputs)
    report.write(*reports, lang=lang)
    for name, path in tables:
        report.export(name, path, lang)
    print_out(report.chunks(format_name, lang, wants_colour(), is_terminal()))
    t = Language(lang)
    if format_name != "text":  # the text report has them already
        for warning in report.warnings:
            note(t("Warning: {message}", message=warning))
        for hint in getattr(report, "hints", [])[:NOTED_HINTS]:
            note(t.translate(hint.message))
    for failure in report.failures():
        note(t("Failed: {message}", message=failure))
    if not report.passed:
        sys.exit(FAILED)


def _export(argument: str) -> tuple[str, Path]:
    from evalregles.render.files import table_format_of
    from evalregles.report.tables import check_table_name

    name, _, path = argument.partition("=")
    if not path:
        raise EvalreglesError(
            f"--export {argument}: write a table and a file, as in `--export values=values.csv`."
        )
    check_table_name(name)
    table_format_of(Path(path))
    return name, Path(path)


def _rows_to_keep(command: str, formats: set[str], tables: set[str]) -> int:
    """The `Keep` level that the outputs need. Keeping fewer rows is quicker."""
    from evalregles.scoring.system import Keep

    if "values" in tables or "html" in formats:
        return Keep.VALUES
    if command == "compare":
        return Keep.DIFFERENCES if "differences" in tables else Keep.NONE
    return Keep.DIFFERENCES if "differences" in tables or formats & {"json", "csv"} else Keep.SAMPLE
