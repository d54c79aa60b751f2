"""Requests to the server, several at a time."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

import openai

from evalregles import Answer, EvalreglesError, TextPair
from evalregles_chat.prompt import messages, read_reply

FAILURES_IN_A_ROW = 8
LONGEST_PAUSE = 120  # seconds that the client may wait before a retry
QUOTED = 200  # characters of the server's own message
FIXES = {
    401: "Check `key_env`, and the key in that variable.",
    403: "Check that the key may use this `model`.",
    404: "Check `model`, and `base_url`, which often ends in /v1.",
    429: "Lower `concurrency`, or check your quota.",
}
SAME_FOR_EVERY_PAIR = (401, 404)
BAD_REQUEST = (400, 413, 422)  # often one pair's own fault, which must not hold up the others


class Failure(NamedTuple):
    """A request that got no reply from the model, even after its retries."""

    pair: TextPair
    cause: str
    fix: str = "Check the server, `model` and `parameters`."
    is_final: bool = False


class Server:
    def __init__(
        self,
        base_url: str,
        model: str,
        key: str | None,
        parameters: Mapping[str, Any],
        concurrency: int,
        timeout: float,
        retries: int,
    ) -> None:
        self.base_url, self.model, self._key = base_url, model, key
        self.parameters = {"temperature": 0, **parameters}
        self.concurrency, self.timeout, self.retries = concurrency, timeout, retries

    def answers(self, pairs: Sequence[TextPair]) -> Iterator[Answer]:
        replies: SimpleQueue[Answer | Failure] = SimpleQueue()
        waiting, running, failures = iter(pairs), 0, 0
        fatal: Failure | None = None
        with self._client() as client:
            while True:
                # Once it has to stop, it still waits for the requests that are under way.
                for pair in () if fatal else islice(waiting, self.concurrency - running):
                    # A daemon, so that a request that hangs cannot keep the process alive.
                    Thread(
                        target=lambda p: replies.put(self._ask(client, p)), args=[pair], daemon=True
                    ).start()
                    running += 1
                if not running:
                    break
                reply, running = self._next(replies), running - 1
                if isinstance(reply, Answer):
                    failures = 0
                    yield reply
                    continue
                failures += 1
                if reply.is_final or failures >= FAILURES_IN_A_ROW:
                    fatal = reply
                yield Answer(reply.pair, None, reply.cause)
        if fatal:
            raise EvalreglesError(f"{fatal.cause}. {fatal.fix}")

    def _client(self) -> Any:
        # Left to itself, the client sends the environment's OpenAI key, account and headers anywhere.
        key, custom = self._key or "none", os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        names = ["OpenAI-Organization", "OpenAI-Project"]
        names += [line.partition(":")[0].strip() for line in custom]
        headers = {n: f"Bearer {key}" if n.lower() == "authorization" else openai.Omit() for n in names if n}
        return openai.OpenAI(
            base_url=self.base_url,
            api_key=key,
            timeout=self.timeout,
            max_retries=self.retries,
            default_headers=headers,
        )

    def _next(self, replies: "SimpleQueue[Answer | Failure]") -> Answer | Failure:
        """The client's timeout starts again at each byte, so a server could trickle for ever."""
        try:
            return replies.get(timeout=3 * self.timeout * (self.retries + 1) + LONGEST_PAUSE * self.retries)
        except Empty:
            raise EvalreglesError("the server never ends its reply. Check it, or raise `timeout`.") from None

    def _ask(self, client: Any, pair: TextPair) -> Answer | Failure:
        """No exception leaves it, since one may hold the request's headers."""
        try:
            response = client.chat.completions.with_raw_response.create(
                model=self.model, messages=messages(pair), extra_body=self.parameters
            )
            return read_reply(pair, response.content)
        except openai.APITimeoutError:
            cause = f"the server did not reply within {self.timeout:g} s"
            return Failure(pair, cause, "Raise `timeout`, or lower `concurrency`.")
        except openai.APIConnectionError:
            return Failure(
                pair, "the server could not be reached", "Check `base_url`, and that it is running."
            )
        except openai.APIStatusError as error:
            status = error.status_code
            failure = Failure(
                pair, f"the server replied with status {status}{self._detail(status, error.body)}"
            )
            if status in BAD_REQUEST:
                return Answer(pair, None, failure.cause)
            return failure._replace(
                fix=FIXES.get(status, failure.fix), is_final=status in SAME_FOR_EVERY_PAIR
            )
        except Exception as error:
            return Failure(pair, f"the request failed with {type(error).__name__}", is_final=True)

    def _detail(self, status: int, body: object) -> str:
        """Why the server finds a request wrong, unless it quotes any part of the key."""
        message = body.get("message", body.get("detail")) if isinstance(body, dict) else None
        if status not in (*BAD_REQUEST, 404) or not isinstance(message, str):
            return ""
        message, key = " ".join(message.split())[:QUOTED].rstrip("."), self._key or ""
        if key and any(key[start : start + 4] in message for start in range(max(len(key) - 3, 1))):
            return ""
        return f" ({message})"
