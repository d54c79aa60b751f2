"""The outlines of `explain` and `plugins`."""

from collections.abc import Iterable, Iterator

from evalregles.base import jsonio
from evalregles.base.language import Language
from evalregles.base.paths import inline_toml
from evalregles.base.validation import packaged
from evalregles.render.outline import Block, Cell, Outline, Row, Section, Table, Text, pair
from evalregles.report.tools import Explanation, Plugin
from evalregles.rules.model import Rules


def explanation(result: Explanation, t: Language) -> Outline:
    different = t("Different (score {score:2})", score=min(result.score, 0.99))
    headline = Text(t("Equal"), "good") if result.equal else Text(different, "bad")
    sides, sections = {"expected": t("expected"), "predicted": t("predicted")}, []
    outcomes = {"equal": t("equal"), "differs": t("differs"), "close enough": t("close enough")}
    for trace in result.traces:
        rows = []
        for stage in trace.stages:
            unread = ", ".join(sides[side] for side in stage.unread)
            note = t("{title}: {message}", title=t("not read"), message=unread) if unread else ""
            values = pair(t, stage.expected, stage.predicted)
            rows.append(Row([stage.step or t("as written"), *values, Cell(note, "weak")]))
        table = Table([t("Step"), t("Expected"), t("Predicted"), ""], "wwwl", rows)
        sections.append(
            Section(t("{title}: {message}", title=trace.place, message=outcomes[trace.outcome]), [table])
        )
    settings = [Row([f"{each.key} = {each.value}", t.look_up(each.origin)]) for each in result.settings]
    sections.append(Section(t("Rule"), [Table([t("Setting"), t("From")], "wl", settings)]))
    return Outline("", headline, [Text(t.translate(note), "weak") for note in result.notes], sections, [])


def plugin_list(plugins: list[Plugin], t: Language) -> Outline:
    sections = []
    for kind, title in (
        ("step", t("Steps")),
        ("similarity", t("Similarities")),
        ("matcher", t("Matchers")),
        ("judge", t("Judges")),
        ("reader", t("Readers")),
    ):
        rows = [row for plugin in plugins if plugin.kind == kind for row in _plugin(plugin, t)]
        blocks: list[Block] = [Table([t("Name"), t("Package"), t("What it does")], "llw", rows)]
        sections.append(Section(title, blocks if rows else []))
    packages = sorted({f"{plugin.package} {plugin.version}" for plugin in plugins})
    return Outline("", Text(t("Installed: {packages}", packages=", ".join(packages))), [], sections, [])


def _plugin(plugin: Plugin, t: Language) -> list[Row]:
    def listed(title: str, items: Iterable[str], joint: str = ", ") -> str:
        return t("{title}: {message}", title=title, message=text) if (text := joint.join(items)) else ""

    details = [
        listed("options", plugin.options),
        listed("extensions", plugin.extensions),
        t("with {options}:", options=inline_toml(plugin.example_options)) if plugin.example_options else "",
        *(listed(t("equal"), map(jsonio.show, values), t(" and ")) for values in plugin.equal),
        *(listed(t("different"), map(jsonio.show, values), t(" and ")) for values in plugin.different),
    ]
    first = Row([plugin.name, f"{plugin.package} {plugin.version}", t.look_up(plugin.summary)])
    return [first, *(Row(["", "", Cell(detail, "quiet")]) for detail in details if detail)]


def inferred_layout(rules: Rules) -> Iterator[str]:
    """What `init` wrote about the inputs, each key with its meaning from the schema of rules."""
    meanings = packaged("rules").schema["properties"]
    for side, settings in (("gold", rules.gold), ("predictions", rules.predictions)):
        keys = {key: value for key, value in settings.written.items() if key != "path"}
        yield from [f"[{side}]"] if keys else []
        for key, value in keys.items():
            meaning = meanings[side]["properties"][key].get("description", "").partition(";")[0]
            if (key, value) == ("values", []):
                meaning = "The record itself holds the values"
            yield f"  {key} = {inline_toml(value)}  # {meaning}"
