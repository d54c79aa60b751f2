"""A judge on any OpenAI-compatible server. Needs the extra `chat`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from evalregles import Answer, EvalreglesError, Judge, TextPair, hookimpl

OPTIONS = {
    "properties": {
        "base_url": {"type": "string", "pattern": "^https?://[^/]"},
        "model": {"type": "string", "minLength": 1},
        "key_env": {"type": "string", "minLength": 1},
        "parameters": {"type": "object"},
        "concurrency": {"type": "integer", "minimum": 1, "maximum": 256},
        "timeout": {"type": "number", "exclusiveMinimum": 0, "maximum": 3600},
        "retries": {"type": "integer", "minimum": 0, "maximum": 20},
    },
    "required": ["base_url", "model"],
    "additionalProperties": False,
}


def build(
    base_url: str,
    model: str,
    key_env: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    concurrency: int = 4,
    timeout: float = 60,
    retries: int = 3,
) -> Callable[[Sequence[TextPair]], Iterable[Answer]]:
    key = _key(key_env) if key_env else None
    try:
        from evalregles_chat.server import Server
    except ImportError as error:
        raise EvalreglesError(f"it needs the extra `chat` ({error}). Run `pip install openai`.") from None
    return Server(base_url, model, key, parameters or {}, concurrency, timeout, retries).answers


def _key(variable: str) -> str:
    # The messages don't name the variable: `key_env` may hold the key itself, by mistake.
    key = os.environ.get(variable, "").strip()
    if not key:
        raise EvalreglesError(
            "the environment variable that `key_env` names is not set. "
            "Set it to the key, or remove `key_env` if the server needs none."
        )
    if not (key.isascii() and key.isprintable()):
        raise EvalreglesError(
            "the environment variable that `key_env` names holds characters that no key has. Set it again."
        )
    return key


@hookimpl
def evalregles_judges() -> list[Judge]:
    summary = "A chat model, on an OpenAI-compatible server"
    return [Judge("chat", summary, build, OPTIONS, tuning=["key_env", "concurrency", "timeout", "retries"])]
