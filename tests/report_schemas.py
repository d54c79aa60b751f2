"""Draws the reports' JSON Schemas from their models. Run this file after changing one."""

import json
from pathlib import Path

import msgspec

from evalregles.report.audit import Audit
from evalregles.report.comparison import Comparison
from evalregles.report.score import Report
from evalregles.scoring.errors import Error

FOLDER = Path(__file__).parent.parent / "schemas"
MODELS = {"report": Report, "audit": Audit, "comparison": Comparison}


def schema_text(name):
    fields = [
        (field.name, list[Error] if field.name == "log" else field.type, field.default)
        for field in msgspec.structs.fields(MODELS[name])
        if field.name != "context"
    ]
    schema = msgspec.json.schema(msgspec.defstruct(name, fields, kw_only=True, rename={"log": "errors"}))
    root = schema["$defs"].pop(name)
    root["properties"]["format"] = {"const": 1}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return (
        json.dumps(head | root | {"title": f"evalregles {name}", "$defs": schema["$defs"]}, indent=2) + "\n"
    )


if __name__ == "__main__":
    for name in MODELS:
        (FOLDER / f"{name}.schema.json").write_text(schema_text(name))
