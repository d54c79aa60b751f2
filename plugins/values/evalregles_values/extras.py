"""Libraries that come with an extra."""

from importlib import import_module


def require(library: str, extra: str) -> None:
    try:
        import_module(library)
    except ImportError:
        raise ValueError(f"this step needs {library}. Run `pip install 'evalregles[{extra}]'`") from None
