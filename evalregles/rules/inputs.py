"""The keys of `[gold]` and `[predictions]`."""

from typing import Any, Literal

from msgspec import Struct

Location = str | list[str | int]
"""Where something sits in a record: a key, or a list of keys and indexes."""


class InputSettings(Struct, frozen=True):
    """None means that the rules do not say, so the default or an inference applies."""

    written: dict[str, Any] = {}
    """The table as the rules have it, for the signature and for readers that are plugins."""
    path: str | list[str] | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    parts: bool = False
    id: Location | None = None
    id_pattern: str | None = None
    type: Location | Literal[False] | None = None
    values: Location | list[list[str | int]] | None = None
    decode: bool = False
    repair: bool = False
    unwrap: dict[str, str] | None = None
    rename: dict[str, str] = {}
    schema: str | dict[str, str] | None = None
    confidence: Location | None = None
    join: Literal["id", "position"] = "id"
    duplicates: Literal["error", "first", "last"] = "error"
    omitted: Literal["null", "unannotated"] = "null"
    source: Location | None = None
    tags: dict[str, Location] = {}
    track: dict[str, Location] = {}
    only: list[str] = []
    exclude: list[str | int] = []
    waive: list[str] = []
    """Signs for what `only` and `exclude` leave out."""
    reason: str | None = None

    @classmethod
    def of(cls, table: dict[str, Any]) -> "InputSettings":
        return cls(table, **table)

    def changed(self, **keys: Any) -> "InputSettings":
        return self.of(self.written | keys)

    @property
    def decodes(self) -> bool:
        return self.decode or self.repair

    @property
    def has_confidence(self) -> bool:
        return self.confidence is not None or "confidence" in (self.unwrap or {})

    @property
    def source_pattern(self) -> str | None:
        return self.source if isinstance(self.source, str) and "{id}" in self.source else None

    @property
    def source_key(self) -> Location | None:
        return None if self.source_pattern else self.source

    def places_of_values(self) -> list[Location]:
        """Those that `values` names, in the order to try them."""
        values: Any = self.values
        if values is None:
            return []
        return values if values and isinstance(values[0], list) else [values]

    @property
    def id_column(self) -> str | None:
        """The column that marks a table's header. None when records need no id."""
        if self.id is None:
            return None if self.join == "position" else "id"
        if isinstance(self.id, str):
            return self.id
        return str(self.id[0]) if self.id else ""

    @property
    def type_column(self) -> str | None:
        if self.type is None:
            return "type"
        return self.type if isinstance(self.type, str) else None

    def schema_of(self, document_type: str | None) -> str | None:
        return self.schema.get(document_type or "") if isinstance(self.schema, dict) else self.schema
