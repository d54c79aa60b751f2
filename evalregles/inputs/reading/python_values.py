"""Values of Python, pydantic, numpy, pandas and Arrow, as JSON would hold them, at any depth."""

import datetime
import math
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from types import NoneType
from typing import Any

import msgspec

AS_THEY_ARE = frozenset({str, int, bool, NoneType})


def plain(value: Any, in_table: bool = False, by_alias: bool = True) -> Any:
    """Tables keep a day as its midnight, so `in_table` reads that as the day. Raises TypeError."""
    kind = type(value)
    if kind is dict:
        return {k: v if type(v) in AS_THEY_ARE else plain(v, in_table, by_alias) for k, v in value.items()}
    if kind is list:
        return [v if type(v) in AS_THEY_ARE else plain(v, in_table, by_alias) for v in value]
    if kind is float or kind is Decimal:
        is_finite = math.isfinite(value) if kind is float else value.is_finite()
        # As when JSON is read: NaN is null, and an infinity is its name.
        return value if is_finite else None if value != value else "Infinity" if value > 0 else "-Infinity"
    if kind in AS_THEY_ARE:
        return value
    return plain(_one_step_plainer(value, in_table, by_alias), in_table, by_alias)


def _one_step_plainer(value: Any, in_table: bool, by_alias: bool) -> Any:
    library = type(value).__module__.partition(".")[0]
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str):
        return str.__str__(value)[:]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00" if in_table else "")
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
    if hasattr(value, "model_dump"):
        return value.model_dump(by_alias=by_alias)
    if library == "numpy":
        return _of_numpy(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return list(value)
    if fields := getattr(value, "__dataclass_fields__", None) or getattr(value, "__struct_fields__", None):
        return {name: getattr(value, name) for name in fields}
    for method in ("as_py", "to_pylist", "to_list"):
        if hasattr(value, method):
            return getattr(value, method)()
    if library in ("pathlib", "ipaddress", "pydantic", "pydantic_core", "pandas") and not isinstance(
        value, datetime.timedelta
    ):
        return str(value)
    try:
        return msgspec.to_builtins(value.to_pytimedelta() if hasattr(value, "to_pytimedelta") else value)
    except TypeError:
        raise TypeError(f"a {type(value).__name__} has no JSON form") from None


def _of_numpy(value: Any) -> Any:
    if value.ndim:
        return list(value)
    if value.dtype.kind == "f":
        return float(str(value))  # through its text, or the float32 19.99 would become 19.989999771118164
    if value.dtype.kind in "mM" and value.dtype.name.endswith("[ns]"):  # which `item` gives as an integer
        return value.astype(value.dtype.name.replace("[ns]", "[us]")).item()
    return value.item()
