"""One table of fields and paths by system, the best of each line marked."""

from evalregles.base.language import Language
from evalregles.render import links
from evalregles.render.figures import measure_names
from evalregles.render.outline import Block, Cell, Row, Table, Text, field_name
from evalregles.report.comparison import ComparisonData


def by_system(report: ComparisonData, short: dict[str, str], t: Language, room: int) -> list[Block]:
    ranked, measure = report.ranked(), report.measure
    typed = len({field.type for field in report.systems[0].fields}) > 1
    f1_by_path = [system.f1_by_path() for system in report.systems]

    def row(name: str, ratios: list[float | None], **filters: str | None) -> Row:
        known = {ratio for ratio in ratios if ratio is not None}
        best = max(known) if len(known) > 1 else None
        cells = [
            Cell(
                "★ " * (best is not None and ratios[n] == best) + t.percent(ratios[n]),
                "good" if best is not None and ratios[n] == best else "",
                link=links.differences(system=n, **filters),
            )
            for n in ranked
        ]
        return Row([name, *cells])

    rows = [row(t("All fields"), [system.total.value_of(measure) for system in report.systems])]
    by_field = list(zip(*(system.fields for system in report.systems)))
    for fields in sorted(by_field, key=lambda fields: min(field.rank(measure) for field in fields)):
        first = fields[0]
        type_name = first.type if typed else None
        ratios = [field.value_of(measure) for field in fields]
        rows.append(row(field_name(type_name, first.field), ratios, type=type_name, field=first.field))
        paths = {path.path for field in fields for path in field.paths if path.differences} - {first.field}
        rows[-1].inside = [
            row(
                field_name(None, path.removeprefix(first.field)),
                [f1.get((first.type, path)) for f1 in f1_by_path],
                type=type_name,
                path=path,
            )
            for path in sorted(paths)[:room]
        ]
    headers = [t("Field"), *(short[report.systems[n].name] for n in ranked)]
    template = (
        "{measure} of each field, and F1 of each path inside it. ★ marks the best, which may be so by chance."
    )
    return [
        Table(headers, "l" + "r" * len(ranked), rows),
        Text(t(template, measure=measure_names(t)[measure]), "quiet"),
    ]
