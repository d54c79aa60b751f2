"""The options that commands share, and the group that lets scoring go without a command name."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

import click

from evalregles.base.language import LANGUAGES, Language
from evalregles.cli.console import exit_codes, rare_collections

FORMATS = ("text", "json", "csv", "markdown", "junit", "html")
DEFAULT_COMMAND = "score"
LANGUAGE = "evalregles.language"  # its key in the context
PATH = click.Path(readable=False)

Decorator = Callable[[Any], Any]

rules_option = click.option(
    "--regles", "rules", type=PATH, metavar="FILE", help="The rules file, looked for here and in regles/."
)
plain_format = click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json"]),
    default="text",
    help="What goes to standard output.",
)
lang_option = click.option(
    "--lang", type=click.Choice(LANGUAGES), default="en", help="The language of reports and messages."
)


def report_options(command: Any) -> Any:
    options: list[Decorator] = [
        rules_option,
        click.option(
            "--format",
            "format_name",
            type=click.Choice(FORMATS),
            default="text",
            help="What goes to standard output.",
        ),
        click.option(
            "--report",
            "reports",
            type=PATH,
            multiple=True,
            metavar="FILE",
            help="Also write a .html, .json, .csv, .md, .xml or .txt file. Repeatable.",
        ),
        click.option("--title", metavar="TEXT", help="A name for the report."),
        lang_option,
        click.option("--redact", is_flag=True, help="Leave the documents' values out of every report."),
        click.option(
            "--locked", is_flag=True, help="Stop if the rules or the gold have drifted from their lock."
        ),
        click.option(
            "--jobs",
            type=click.IntRange(1, 256),
            metavar="N",
            help="Processes to use. By default, as many as make the run faster.",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
    ]
    return _with_options(command, options)


def side_options(command: Any) -> Any:
    options: list[Decorator] = [
        click.option("--gold", type=PATH, help="The gold, in place of the one that the rules name."),
        click.option(
            "--predictions", type=PATH, multiple=True, help="Predictions. Repeat it for repeated runs."
        ),
    ]
    return _with_options(command, options)


def measure_options(command: Any) -> Any:
    options: list[Decorator] = [
        click.option(
            "--measure",
            type=click.Choice(["accuracy", "f1", "score"]),
            help="The measure of the headline, of rankings and of gates.",
        ),
        click.option(
            "--by", multiple=True, metavar="TAG", help="Split the score by this key of the gold. Repeatable."
        ),
        click.option(
            "--export",
            "exports",
            multiple=True,
            metavar="TABLE=FILE",
            help="Write values, differences, documents or fields as .csv, .jsonl or .parquet. Repeatable.",
        ),
    ]
    return _with_options(command, options)


def _with_options(command: Any, options: list[Decorator]) -> Any:
    for option in reversed(options):  # so that help lists them in this order
        command = option(command)
    return command


def _language_in(args: list[str]) -> Language:
    """Reads --lang before click parses anything, so that usage errors are translated too."""
    code = "en"
    for argument, following in zip(takewhile("--".__ne__, args), [*args[1:], ""]):
        name, is_joined, value = argument.partition("=")
        if name == "--lang":
            code = value if is_joined else following
    return Language(code if code in LANGUAGES else "en")


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        """On Windows, click would expand even a quoted glob, and so make a system of each run."""
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in ("--help", "-h", "--version"):
            position = self._first_argument(args)
            if position is not None and args[position] in self.commands:
                args = [args[position], *args[:position], *args[position + 1 :]]
            else:
                args = [DEFAULT_COMMAND, *args]
        ctx.meta[LANGUAGE] = _language_in(args)
        with exit_codes(ctx.meta[LANGUAGE]):
            return super().parse_args(ctx, args)

    def _first_argument(self, args: list[str]) -> int | None:
        options = (option for command in self.commands.values() for option in command.params)
        with_value = {
            name for o in options if isinstance(o, click.Option) and not o.is_flag for name in o.opts
        }
        return next(
            (
                n
                for n, arg in enumerate(args)
                if not arg.startswith("-") and (not n or args[n - 1] not in with_value)
            ),
            None,
        )

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        """Help and completion show the options of scoring as the program's own."""
        scoring = [
            option for option in self.commands[DEFAULT_COMMAND].params if isinstance(option, click.Option)
        ]
        return [*scoring, *super().get_params(ctx)]

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[COMMAND]", "[OPTIONS]", "[GOLD [PREDICTIONS]...]"]

    def invoke(self, ctx: click.Context) -> Any:
        with exit_codes(ctx.meta[LANGUAGE]), rare_collections():
            return super().invoke(ctx)
