"""Addresses inside the page. `html/script/address.js` reads them."""

from urllib.parse import urlencode


def _address(view: str, filters: dict[str, str | int | None]) -> str:
    query = urlencode({name: value for name, value in filters.items() if value is not None}, errors="replace")
    return f"#{view}?{query}" if query else f"#{view}"


def differences(**filters: str | int | None) -> str:
    return _address("differences", filters)


def documents(**filters: str | int | None) -> str:
    return _address("documents", filters)


def document(name: str, **filters: str | int | None) -> str:
    return _address("document", {"id": name, **filters})
