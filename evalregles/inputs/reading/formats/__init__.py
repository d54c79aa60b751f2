"""The built-in formats. They register like any plugin."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from evalregles.hooks.api import Reader, hookimpl


def _on_demand(module: str, function: str) -> Callable[[Any], Any]:
    return lambda source: getattr(import_module(f"{__name__}.{module}"), function)(source)


@hookimpl
def evalregles_readers() -> list[Reader]:
    json, delimited = _on_demand("json_files", "read_json"), _on_demand("tables", "read_csv")
    sheet = _on_demand("sheets", "read_sheet")
    return [
        Reader("jsonl", "JSON Lines", json, [".jsonl", ".ndjson"]),
        Reader("json", "A JSON array of records, or one record", json, [".json"]),
        Reader("csv", "A table with a header row", delimited, [".csv"], table=True, cells=True),
        Reader("tsv", "A table whose cells are parted by tabs", delimited, [".tsv"], table=True, cells=True),
        Reader("xlsx", "A spreadsheet", sheet, [".xlsx", ".xlsm"], table=True, cells=True),
    ]
