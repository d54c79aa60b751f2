"""Draws the reports' JSON Schemas from their models. Run this file after changing one."""

import json
from pathlib import Path

import msgspec

from evalregles import Audit, Comparison, Error, Report

FOLDER = Path(__file__).parent.parent / "schemas"
MODELS = {"report": Report, "audit": Audit, "comparison": Comparison}


def _default(field):
    return [] if field.default_factory is list else field.default


def schema_text(name):
    fields = [
        (field.name, list[Error] if field.name == "details" else field.type, _default(field))
        for field in msgspec.structs.fields(MODELS[name])
        if field.name != "details" or name == "report"
    ]
    schema = msgspec.json.schema(msgspec.defstruct(name, fields, kw_only=True, rename={"details": "errors"}))
    root = schema["$defs"].pop(name)
    root["properties"]["format"] = {"const": 1}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return (
        json.dumps(head | root | {"title": f"evalregles {name}", "$defs": schema["$defs"]}, indent=2) + "\n"
    )


if __name__ == "__main__":
    for name in MODELS:
        (FOLDER / f"{name}.schema.json").write_text(schema_text(name))
