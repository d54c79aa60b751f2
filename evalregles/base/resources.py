"""The schemas and examples: inside the package once built, beside it in a checkout."""

from pathlib import Path


def folder(name: str) -> Path:
    package = Path(__file__).parent.parent
    built = package / "data" / name
    return built if built.is_dir() else package.parent / name
