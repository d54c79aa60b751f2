"""Appends rulings, each as soon as it is made."""

from contextlib import ExitStack
from pathlib import Path
from typing import IO

from evalregles.base import jsonio
from evalregles.base.problems import EvalreglesError
from evalregles.rules.decisions import without_cut_line
from evalregles.scoring.open_pairs import OpenPair


class JudgedFile(ExitStack):
    """`NAME.judged.jsonl`, which only its first ruling creates."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self._file: IO[bytes] | None = None

    def append(self, pair: OpenPair, same: bool) -> None:
        line = {
            "path": pair.field.path,
            **({"type": pair.field.type} if pair.field.type else {}),
            "expected": pair.expected,
            "predicted": pair.predicted,
            "verdict": "same" if same else "different",
            "judge": pair.field.judge,
            "asked": pair.field.asked,
        }
        try:
            self._file = self._file or self._open()
            self._file.write(jsonio.dumps(line) + b"\n")
            self._file.flush()
        except OSError as error:
            raise EvalreglesError(
                f"{self.path}: cannot be written: {error.strerror}. Mend that, and run again to resume."
            ) from error

    def _open(self) -> IO[bytes]:
        file = self.enter_context(self.path.open("a+b"))
        file.seek(0)
        content = file.read()
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise EvalreglesError(f"{self.path}: it was saved as UTF-16. Save it as UTF-8, and run again.")
        if (whole := without_cut_line(content)) != content:
            file.truncate(len(whole))
        if whole and not whole.endswith(b"\n"):
            file.write(b"\n")
        return file
