"""The outlines of `explain` and `plugins`."""

from collections.abc import Iterator

from evalregles.base import jsonio
from evalregles.base.paths import inline_toml
from evalregles.base.validation import packaged
from evalregles.render.outline import Block, Cell, Outline, Row, Section, Table, Text, pair
from evalregles.report.tools import Explanation, Plugin
from evalregles.rules.model import Rules


def explanation(result: Explanation) -> Outline:
    headline = (
        Text("Equal", "good")
        if result.equal
        else Text(f"Different (score {min(result.score, 0.99):.2f})", "bad")
    )
    sections = []
    for trace in result.traces:
        rows = [
            Row(
                [
                    s.step or "as written",
                    *pair(s.expected, s.predicted),
                    Cell("not read: " * bool(s.unread) + ", ".join(s.unread), "weak"),
                ]
            )
            for s in trace.stages
        ]
        sections.append(
            Section(
                f"{trace.place}: {trace.outcome}",
                [Table(["Step", "Expected", "Predicted", ""], "wwwl", rows)],
            )
        )
    settings = [Row([f"{setting.key} = {setting.value}", setting.origin]) for setting in result.settings]
    sections.append(Section("Rule", [Table(["Setting", "From"], "wl", settings)]))
    return Outline("", headline, [Text(note, "weak") for note in result.notes], sections, [])


def plugin_list(plugins: list[Plugin]) -> Outline:
    sections = []
    for kind, title in (
        ("step", "Steps"),
        ("similarity", "Similarities"),
        ("matcher", "Matchers"),
        ("judge", "Judges"),
        ("reader", "Readers"),
    ):
        rows = [row for plugin in plugins if plugin.kind == kind for row in _plugin(plugin)]
        blocks: list[Block] = [Table(["Name", "Package", "What it does"], "llw", rows)]
        sections.append(Section(title, blocks if rows else []))
    packages = sorted({f"{plugin.package} {plugin.version}" for plugin in plugins})
    return Outline("", Text("Installed: " + ", ".join(packages)), [], sections, [])


def _plugin(plugin: Plugin) -> list[Row]:
    details = [
        "options: " + ", ".join(plugin.options) if plugin.options else "",
        "extensions: " + ", ".join(plugin.extensions) if plugin.extensions else "",
        f"with {inline_toml(plugin.example_options)}:" if plugin.example_options else "",
        *(f"equal: {' and '.join(map(jsonio.show, values))}" for values in plugin.equal),
        *(f"different: {' and '.join(map(jsonio.show, values))}" for values in plugin.different),
    ]
    first = Row([plugin.name, f"{plugin.package} {plugin.version}", plugin.summary])
    return [first, *(Row(["", "", Cell(detail, "quiet")]) for detail in details if detail)]


def worked_out(rules: Rules) -> Iterator[str]:
    """What `init` wrote about the inputs, each key with its meaning from the schema of rules."""
    meanings = packaged("rules").schema["properties"]
    for side, settings in (("gold", rules.gold), ("predictions", rules.predictions)):
        keys = {key: value for key, value in settings.written.items() if key != "path"}
        yield from [f"[{side}]"] if keys else []
        for key, value in keys.items():
            meaning = meanings[side]["properties"][key].get("description", "").partition(";")[0]
            yield f"  {key} = {inline_toml(value)}  # {meaning}"
