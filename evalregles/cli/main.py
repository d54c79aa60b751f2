"""Each command parses its arguments, calls the function of the same name, and prints."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import evalregles
from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.problems import EvalreglesError, closest
from evalregles.cli.console import FAILED, ProgressBar, is_terminal, note, print_out, wants_colour
from evalregles.cli.options import (
    PATH,
    Commands,
    lang_option,
    measure_options,
    plain_format,
    report_options,
    rules_option,
    side_options,
)
from evalregles.cli.reporting import run_command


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

    Exits with 0 when it ran, 1 when a gate, the audit or a judge failed, and 2 when it could not run.
    """


@main.command()
@report_options
@side_options
@measure_options
@click.option("--bascet", is_flag=True, help="Add the BASCET measures.")
@click.option(
    "--fail-under",
    type=float,
    metavar="RATIO",
    help="Exit with 1 when the measure is below this, from 0 to 1.",
)
@click.argument("paths", type=PATH, nargs=-1, metavar="[GOLD] [PREDICTIONS]...")
def score(paths: tuple[str, ...], gold: str | None, predictions: tuple[str, ...], **options: Any) -> None:
    """Score predictions; several are repeated runs. This is the default command.

    If the rules name only the gold, or only the predictions, a single argument is the other.

    \b
    Examples:
      evalregles --regles cv.toml
      evalregles gold.xlsx run-1.jsonl run-2.jsonl --report report.html
      evalregles --regles cv.toml --by language --export values=values.csv
    """
    if (
        paths
        and paths[0].isalpha()
        and not Path(paths[0]).exists()
        and (command := closest(paths[0], main.commands))
    ):
        raise EvalreglesError(f'{paths[0]}: no such file or command. Did you mean "{command}"?')
    run_command(
        evalregles.evaluate, *_sides_given_rules(options["rules"], paths, gold, predictions), **options
    )


@main.command()
@report_options
@measure_options
@click.option(
    "--fail-on-regression",
    is_flag=True,
    help="Exit with 1 on a significant drop anywhere, or a large one in total.",
)
@click.option(
    "--max-drop",
    type=float,
    default=0.10,
    metavar="RATIO",
    help="A total that falls by more is a regression, even if not significant. By default, 0.10.",
)
@click.argument("gold", type=PATH)
@click.argument("baseline", type=PATH)
@click.argument("candidates", type=PATH, nargs=-1, required=True)
def compare(gold: str, baseline: str, candidates: tuple[str, ...], **options: Any) -> None:
    """Tell whether candidates are really better than a baseline. NAME=PATH names a system.

    \b
    Examples:
      evalregles compare gold.jsonl old.jsonl new.jsonl --fail-on-regression
      evalregles compare gold.jsonl 'v1=old/run-*.jsonl' 'v2=new/run-*.jsonl'    quoted: repeated runs
    """
    run_command(evalregles.compare, gold, baseline, *candidates, **options)


@main.command()
@report_options
@side_options
@click.argument("paths", type=PATH, nargs=-1, metavar="[GOLD [PREDICTIONS]...]")
def audit(paths: tuple[str, ...], gold: str | None, predictions: tuple[str, ...], **options: Any) -> None:
    """Show what the rules allow, and whether that hides errors.

    \b
    Example:
      evalregles audit --regles cv.toml --report audit.html
    """
    run_command(evalregles.audit, *_sides(paths, gold, predictions), **options)


@main.command()
@rules_option
@side_options
@click.option("--dry-run", is_flag=True, help="Count the questions, and ask none.")
@plain_format
@lang_option
@click.argument("paths", type=PATH, nargs=-1, metavar="[GOLD] [PREDICTIONS]...")
def judge(
    paths: tuple[str, ...],
    gold: str | None,
    predictions: tuple[str, ...],
    rules: str | None,
    dry_run: bool,
    format_name: str,
    lang: str,
) -> None:
    """Ask a model to rule on the texts that the rules reject.

    Its rulings are kept in a file, which scoring reads.
    Exits with 1 when a judge fails its test, or leaves a pair without an answer.

    \b
    Examples:
      evalregles judge --regles cv.toml --dry-run
      evalregles judge --regles cv.toml gold.jsonl old.jsonl new.jsonl
    """
    from evalregles.render.judging import judging

    sides = _sides_given_rules(rules, paths, gold, predictions)
    with ProgressBar() as progress:
        result = evalregles.judge(*sides, rules, dry_run=dry_run, progress=progress)
    _show(result, judging, format_name, lang)
    t = Language(lang)
    for failure in result.failures():
        note(t("Failed: {message}", message=failure))
    if not result.passed:
        sys.exit(FAILED)


@main.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@rules_option
@click.option("--type", "type_name", metavar="TYPE", help="The type whose rules apply.")
@plain_format
@lang_option
@click.argument("field")
@click.argument("expected")
@click.argument("predicted")
def explain(
    rules: str | None,
    type_name: str | None,
    format_name: str,
    lang: str,
    field: str,
    expected: str,
    predicted: str,
) -> None:
    """Follow two values through a field's rule. Each is JSON, or else a text.

    A number such as 3.10 stays text, unless the rule has a tolerance.

    \b
    Examples:
      evalregles explain --regles cv.toml telephone "06 39 98 12 34" "+33 6 39 98 12 34"
      evalregles explain tags '["SQL", "C++"]' '["c#", "sql"]'
    """
    from evalregles.render import tools

    result = evalregles.explain(field, _value(expected), _value(predicted), rules, type=type_name)
    if any(setting.key == "tolerance" for setting in result.settings):
        numbers = _value(expected, wants_numbers=True), _value(predicted, wants_numbers=True)
        result = evalregles.explain(field, *numbers, rules, type=type_name)
    _show(result, tools.explanation, format_name, lang)


@main.command()
@click.option("--example", metavar="NAME", help="cv, commande, compte_rendu, references or signataires.")
@click.option(
    "--regles",
    "rules",
    type=PATH,
    metavar="FILE",
    help="The file to write. By default, regles.toml or NAME.toml.",
)
@lang_option
@click.argument("gold", type=PATH, required=False)
@click.argument("predictions", type=PATH, nargs=-1)
def init(
    gold: str | None, predictions: tuple[str, ...], example: str | None, rules: str | None, lang: str
) -> None:
    """Write a first rules file, from your data or an example.

    With predictions, it works out where both sides have their ids and values, and prints the first score.
    It completes a rules file that holds only [gold] and [predictions].

    \b
    Examples:
      evalregles init gold/ answers/
      evalregles init gold.jsonl
      evalregles init --example cv
    """
    from evalregles.render.tools import inferred_layout
    from evalregles.rules.resolve import load_rules

    t = Language(lang)
    written = evalregles.init(gold, predictions, example=example, rules=rules)
    for path in written:
        note(t("Wrote {path}", path=path))
    drafted = None if example else load_rules(written[0])
    for line in inferred_layout(drafted) if drafted else ():
        note(t.translate(line))
    if drafted and drafted.predictions.path:
        run_command(
            evalregles.evaluate,
            rules=written[0],
            format_name="text",
            reports=(),
            lang=lang,
            redact=False,
            exports=(),
        )
    command = f"evalregles --regles {written[0]}" + (" --lang fr" if t.french else "")
    if drafted and not drafted.predictions.path:
        command += " PREDICTIONS"
    note(t("Next: {command}", command=command))


@main.command()
@click.option("--regles", "rules", type=PATH, metavar="FILE", required=True, help="The rules file.")
@lang_option
def lock(rules: str, lang: str) -> None:
    """Freeze the rules, their plugins and their gold, for --locked.

    \b
    Example:
      evalregles lock --regles cv.toml
    """
    t = Language(lang)
    note(t("Wrote {path}", path=evalregles.lock(rules)))


@main.command()
@plain_format
@lang_option
def plugins(format_name: str, lang: str) -> None:
    """List the installed steps and other plugins."""
    from evalregles.hooks.registry import registry
    from evalregles.render import tools

    _show(evalregles.plugins(), tools.plugin_list, format_name, lang)
    t = Language(lang)
    for warning in registry().warnings:
        note(t("Warning: {message}", message=warning))


def _sides(
    paths: tuple[str, ...], gold: str | None, predictions: tuple[str, ...]
) -> tuple[str | None, list[str] | None]:
    """The first argument is the gold, unless --gold is."""
    if gold is None and paths:
        gold, paths = paths[0], paths[1:]
    return gold, [*paths, *predictions] or None


def _sides_given_rules(
    rules: str | None, paths: tuple[str, ...], gold: str | None, predictions: tuple[str, ...]
) -> tuple[str | None, list[str] | None]:
    """As `_sides`, but a single argument is the predictions when the rules name only the gold."""
    from evalregles.commands.setup import side_of_lone_argument

    is_alone = len(paths) == 1 and gold is None and not predictions
    if is_alone and side_of_lone_argument(rules, paths[0]) == "predictions":
        paths, predictions = (), paths
    return _sides(paths, gold, predictions)


def _show(result: Any, outline: Callable[[Any, Language], Any], format_name: str, lang: str) -> None:
    from evalregles.render import terminal

    if format_name == "json":
        print_out([jsonio.dumps(result), b"\n"])
    else:
        print_out(
            f"{line}\n".encode()
            for line in terminal.render(outline(result, Language(lang)), wants_colour(), is_terminal())
        )


def _value(argument: str, wants_numbers: bool = False) -> Any:
    try:
        value = jsonio.loads(argument)
    except (ValueError, RecursionError):
        return argument
    # 3.10 as a number would be 3.1, which is not what was typed.
    is_altered = (type(value) in (int, float) or value is None) and jsonio.show(value) != argument
    return argument if is_altered and not wants_numbers else value
