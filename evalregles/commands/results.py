"""What the commands return: report data that can also be rendered, written and read as tables."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from msgspec import structs

from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError
from evalregles.base.writing import write_atomically
from evalregles.render.files import format_of, refuse_inputs, table_format_of
from evalregles.report.common import ReportData
from evalregles.report.redaction import without_values

if TYPE_CHECKING:
    from evalregles.report.tables import Table


class Renderable:
    """The methods that `Report`, `Comparison` and `Audit` add to their data."""

    __slots__ = ()

    @property
    def _data(self) -> ReportData:
        return cast(ReportData, self)

    def assert_passed(self) -> None:
        """For a test suite: raise AssertionError, naming each gate or finding that fails."""
        __tracebackhide__ = True
        if failures := self._data.failures():
            raise AssertionError("\n".join(failures))

    def to_dict(self) -> dict[str, Any]:
        return jsonio.loads(b"".join(self.chunks("json")))  # type: ignore[no-any-return]

    def render(self, format: str = "text", lang: str = "en") -> str:
        return b"".join(self.chunks(format, lang)).decode()

    def chunks(
        self,
        format: str,
        lang: str = "en",
        colour: bool = False,
        is_terminal: bool = False,
        folder: Path = Path(),
    ) -> Iterator[bytes]:
        from evalregles.render.formats import render

        return render(self._data, format, lang, colour, is_terminal, folder)

    def write(self, *paths: str | os.PathLike[str], lang: str = "en") -> None:
        """Each file in the format of its extension, atomically, and never over an input."""
        formats = {Path(path): format_of(Path(path)) for path in paths}
        refuse_inputs(formats, self._data.details.inputs)
        for path, name in formats.items():
            write_atomically(path, self.chunks(name, lang, folder=path.parent))

    def redact(self) -> Self:
        """The same report with no value from the documents."""
        return cast(Self, structs.replace(without_values(self._data), redacted=True))

    def __str__(self) -> str:
        return self.render()

    def summary_line(self) -> str:
        headline = self.render().splitlines()[1 if self._data.title else 0]
        return f"<{type(self).__name__} {headline}>"

    def _repr_html_(self) -> str:
        from html import escape

        # A frame keeps the page's style and script apart from the notebook's.
        page = escape(self.render("html"))
        return (
            f'<iframe title="evalregles" sandbox="allow-scripts allow-downloads" srcdoc="{page}" '
            'style="width:100%;height:80vh;border:0"></iframe>'
        )


class WithTables(Renderable):
    """The tables are `values`, `differences`, `documents` and `fields`."""

    __slots__ = ()

    def rows(self, name: str) -> Iterator[dict[str, Any]]:
        columns, rows = self._table(name)
        return (dict(zip(columns, row)) for row in rows)

    def to_frame(self, name: str) -> Any:
        """A pandas frame. Values keep their own types."""
        try:
            import pandas as pd
        except ImportError:
            raise EvalreglesError(
                "`to_frame` needs pandas. Run `pip install pandas`, or use `rows`."
            ) from None
        columns, rows = self._table(name)
        frame = pd.DataFrame(list(rows), columns=list(columns), dtype=object)
        types = {"integer": "Int64" if name == "fields" else "int64", "number": "float64"}
        return frame.astype({column: types[kind] for column, kind in columns.items() if kind in types})

    def export(self, name: str, path: str | os.PathLike[str], lang: str = "en") -> None:
        """One table as `.csv`, `.jsonl` or `.parquet`: atomically, and never over an input."""
        from evalregles.render.tables import render_table

        table_format = table_format_of(Path(path))
        refuse_inputs([Path(path)], self._data.details.inputs)
        write_atomically(Path(path), render_table(self._table(name), table_format, lang))

    def _table(self, name: str) -> "Table":
        from evalregles.report.tables import table_of

        return table_of(cast(Any, self), name)
