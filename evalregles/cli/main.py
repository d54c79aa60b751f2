"""Each command parses its arguments, calls the function of the same name, and prints."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import evalregles
from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError, closest
from evalregles.cli.console import FAILED, ProgressBar, note, print_out, wants_colour
from evalregles.cli.options import PATH, Commands, plain_format, report_options, rules_option

NOTED_HINTS = 5


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(evalregles.__version__, message="evalregles %(version)s")
def main(**_: object) -> None:
    """Score structured extraction field by field, under rules that you declare and can audit.

    \b
    Examples:
      evalregles init --example cv                  copy an example, with its data
      evalregles --regles cv.toml                   score the files that the rules name
      evalregles gold.jsonl predictions.jsonl       score under the default rules
      evalregles --regles cv.toml --report cv.html --fail-under 0.9
      evalregles audit --regles cv.toml
      evalregles compare gold.jsonl old.jsonl new.jsonl

    Exits with 0 when it ran, 1 when a gate or the audit failed, and 2 when it could not run.
    """


@main.command()
@report_options
@click.option("--bascet", is_flag=True, help="Add the BASCET measures.")
@click.option(
    "--fail-under", type=float, metavar="RATIO", help="Exit with 1 below this accuracy, from 0 to 1."
)
@click.argument("gold", type=PATH, required=False)
@click.argument("predictions", type=PATH, nargs=-1)
def score(gold: str | None, predictions: tuple[str, ...], **options: Any) -> None:
    """Score predictions; several are repeated runs. This is the default command.

    \b
    Examples:
      evalregles --regles cv.toml
      evalregles gold.xlsx run-1.jsonl run-2.jsonl --report report.html
    """
    if gold and not os.path.exists(gold) and gold.isalpha() and (command := closest(gold, main.commands)):  # noqa: PTH110
        raise EvalreglesError(f'{gold}: no such file or command. Did you mean "{command}"?')
    _report(evalregles.evaluate, gold, list(predictions) or None, **options)


@main.command()
@report_options
@click.option(
    "--fail-on-regression", is_flag=True, help="Exit with 1 on a significant drop, in total or in a field."
)
@click.argument("gold", type=PATH)
@click.argument("baseline", type=PATH)
@click.argument("candidates", type=PATH, nargs=-1, required=True)
def compare(gold: str, baseline: str, candidates: tuple[str, ...], **options: Any) -> None:
    """Tell whether candidates are really better than a baseline.

    \b
    Examples:
      evalregles compare gold.jsonl old.jsonl new.jsonl --fail-on-regression
      evalregles compare gold.jsonl 'old/run-*.jsonl' 'new/run-*.jsonl'    quoted: repeated runs
    """
    _report(evalregles.compare, gold, baseline, *candidates, **options)


@main.command()
@report_options
@click.argument("gold", type=PATH, required=False)
@click.argument("predictions", type=PATH, nargs=-1)
def audit(gold: str | None, predictions: tuple[str, ...], **options: Any) -> None:
    """Show what the rules allow, and whether it hides errors.

    \b
    Example:
      evalregles audit --regles cv.toml --report audit.html
    """
    _report(evalregles.audit, gold, list(predictions) or None, **options)


@main.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@rules_option
@click.option("--type", "kind", metavar="TYPE", help="The type whose rules apply.")
@plain_format
@click.argument("field")
@click.argument("expected")
@click.argument("predicted")
def explain(
    rules: str | None, kind: str | None, format_name: str, field: str, expected: str, predicted: str
) -> None:
    """Follow two values through a field's rule. Each is JSON, or else a text.

    A number such as 3.10 stays text, unless the rule has a tolerance.

    \b
    Examples:
      evalregles explain --regles cv.toml telephone "06 39 98 12 34" "+33 6 39 98 12 34"
      evalregles explain tags '["SQL", "C++"]' '["c#", "sql"]'
    """
    from evalregles.render import tools

    found = evalregles.explain(field, _value(expected), _value(predicted), rules, type=kind)
    if any(setting.key == "tolerance" for setting in found.settings):
        found = evalregles.explain(field, _value(expected, True), _value(predicted, True), rules, type=kind)
    _show(found, tools.explanation, format_name)


@main.command()
@click.option("--example", metavar="NAME", help="cv, commande, compte_rendu or references.")
@click.option(
    "--regles",
    "rules",
    type=PATH,
    metavar="FILE",
    help="The file to write. By default, regles.toml or NAME.toml.",
)
@click.argument("gold", type=PATH, required=False)
def init(gold: str | None, example: str | None, rules: str | None) -> None:
    """Write a first rules file, from the gold or an example.

    \b
    Examples:
      evalregles init gold.jsonl
      evalregles init --example cv
    """
    written = evalregles.init(gold, example=example, rules=rules)
    for path in written:
        note(f"Wrote {path}")
    note(f"Next: evalregles --regles {written[0]}" + (f" {gold} PREDICTIONS" if gold else ""))


@main.command()
@click.option("--regles", "rules", type=PATH, metavar="FILE", required=True, help="The rules file.")
def lock(rules: str) -> None:
    """Freeze the rules and plugin versions, for --locked.

    \b
    Example:
      evalregles lock --regles cv.toml
    """
    note(f"Wrote {evalregles.lock(rules)}")


@main.command()
@plain_format
def plugins(format_name: str) -> None:
    """List the installed steps, similarities and readers."""
    from evalregles.hooks.registry import registry
    from evalregles.render import tools

    _show(evalregles.plugins(), tools.plugin_list, format_name)
    for warning in registry().warnings:
        note(f"Warning: {warning}")


def _report(
    command: Callable[..., Any],
    *data: Any,
    format_name: str,
    reports: tuple[str, ...],
    lang: str,
    redact: bool,
    **options: Any,
) -> None:
    from evalregles.base.language import Language
    from evalregles.report.result import format_of

    for path in reports:
        format_of(Path(path))  # before the work, not after
    with ProgressBar() as progress:
        report = command(*data, progress=progress, **options)
    if redact:
        report = report.redact()
    report.write(*reports, lang=lang)
    print_out(report.chunks(format_name, lang, wants_colour()))
    t = Language(lang)
    if format_name != "text":  # which has just shown them
        for warning in report.warnings:
            note(t("Warning: {message}", message=warning))
        for hint in getattr(report, "hints", [])[:NOTED_HINTS]:
            note(t.translate(hint.message))
    for failure in report.failures():
        note(t("Failed: {message}", message=failure))
    if not report.passed:
        sys.exit(FAILED)


def _show(result: Any, outline: Callable[[Any], Any], format_name: str) -> None:
    from evalregles.render import terminal

    if format_name == "json":
        print_out([jsonio.dumps(result), b"\n"])
    else:
        print_out(f"{line}\n".encode() for line in terminal.render(outline(result), wants_colour()))


def _value(argument: str, wants_numbers: bool = False) -> Any:
    try:
        value = jsonio.loads(argument)
    except (ValueError, RecursionError):
        return argument
    # 3.10 as a number would be 3.1, which is not what was typed.
    is_altered = (type(value) in (int, float) or value is None) and jsonio.show(value) != argument
    return argument if is_altered and not wants_numbers else value
