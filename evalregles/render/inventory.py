"""The audit's inventory: fields that have the same rule are listed together."""

from evalregles.auditing.inventory import Entry
from evalregles.base.language import Language
from evalregles.base.paths import inline_toml
from evalregles.render.outline import Block, Cell, Code, Row, Table, Text, field_name
from evalregles.report.audit import AuditData


def inventory(report: AuditData, t: Language, room: int) -> list[Block]:
    groups: dict[tuple[object, ...], list[Entry]] = {}
    for entry in report.inventory:
        groups.setdefault((entry.reason, *((a.setting, a.origin) for a in entry.allowances)), []).append(
            entry
        )
    rules = report.provenance.rules.name if report.provenance else ""
    typed = len({entry.type for entry in report.inventory}) > 1
    blocks: list[Block] = []
    for entries in groups.values():
        names = [field_name(entry.type, entry.field or t("(the record)"), typed) for entry in entries]
        hidden = [t("and {n} more", n=len(names) - 5 * room)] if len(names) > 5 * room else []
        blocks.append(
            Table(
                [t("Setting"), t("Meaning"), t("Supplied by"), t("Set in")],
                "wwlw",
                _rows(entries[0], rules, t),
                spare=(3,),
                title=", ".join(names[: 5 * room] + hidden),
            )
        )
        blocks += [Text(t("Reason: {reason}", reason=entries[0].reason))] if entries[0].reason else []
    suppliers = [
        Row(
            [
                name,
                f"{supplier['package']} {supplier['version']}",
                ", ".join(map(" ".join, supplier.get("libraries", {}).items())),
            ]
        )
        for kind in ("steps", "similarities", "matchers", "readers")
        for name, supplier in report.rules.get(kind, {}).items()
    ]
    if suppliers:
        blocks.append(
            Table(
                [t("Plugin"), t("Package"), t("Libraries")],
                "lll",
                suppliers,
                title=t("The code behind these settings"),
            )
        )
    reading = [
        f"[{side}] {key} = {inline_toml(setting)}"
        for side in ("gold", "predictions", "policy")
        for key, setting in report.rules.get(side, {}).items()
    ]
    return blocks + ([Text(t("Other settings"), "title"), Code("\n".join(reading))] if reading else [])


def _table_of(origin: str, rules: str) -> str:
    """`fields.actions` for `cv.toml: fields.actions.mode`. A file that the rules extend keeps its name."""
    return origin.removeprefix(f"{rules}: ").rpartition(".")[0]


def _rows(entry: Entry, rules: str, t: Language) -> list[Row]:
    rows = [
        Row(
            [
                Cell(allowance.setting, is_value=True),
                t.look_up(allowance.meaning),
                f"{allowance.package} {allowance.version}" if allowance.package else "",
                Cell(_table_of(allowance.origin, rules) if allowance.origin else t("default"), "quiet"),
            ]
        )
        for allowance in entry.allowances
    ]
    if not any(allowance.kind in ("normalise", "ignore") for allowance in entry.allowances):
        rows.insert(0, Row([Cell("normalise = []", is_value=True), t("Compared as written"), "", ""]))
    return rows
