"""The grammar of BibTeX: entries, `@string` macros, and values joined by `#`."""

import re
from collections.abc import Iterator

from evalregles import EvalreglesError, Record

NAME = r"""[^\s\d"#%'(),={}@][^\s"#%'(),={}]*+"""
COMMAND = re.compile(rf"@\s*+({NAME})?\s*+([{{(]?)\s*")
# A value never runs past a line that opens an entry, so one unclosed brace cannot swallow the next ones.
ENTRY_LINE = re.compile(rf"\n[ \t]*+@\s*+{NAME}\s*+[{{(]\s*+[^\s,=]*+\s*+[,=]")
KEYS = {"}": re.compile(r"[^\s,}]*"), ")": re.compile(r"[^\s,]*")}
MACRO = re.compile(rf"({NAME})\s*=\s*")
FIELD = re.compile(rf"\s*+,\s*+({NAME})\s*+=\s*")
WORD = re.compile(rf"([0-9]+)|{NAME}")
DELIMITER = re.compile(r'[{}"]')
JOIN = re.compile(r"\s*+#\s*")
END = re.compile(r"\s*+,?\s*+(.?)")
# As the standard styles define them.
MONTHS = "January February March April May June July August September October November December".split()
FREE_EXPANSION, EXPANSION_RATIO = 10_000_000, 100


class Malformed(Exception):
    """One entry cannot be read. The others still can."""


class Parser:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.macros = {month[:3].lower(): month for month in MONTHS}
        self.lines_with_undefined_macro: list[int] = []
        self._start = self._position = self._limit = 0  # of the entry being read
        self._line = 1
        self._expansion_left = FREE_EXPANSION + EXPANSION_RATIO * len(text)

    def records(self) -> Iterator[Record]:
        """Text between entries is a comment. `@comment` hides nothing: BibTeX skips only that word."""
        while command := COMMAND.search(self.text, self._position):
            start, self._position = command.span()
            self._line += self.text.count("\n", self._start, start)
            self._start, name = start, (command[1] or "").lower()
            if name == "comment" or self._is_prose(command):
                continue
            if self._limit <= start:
                following = ENTRY_LINE.search(self.text, start)
                self._limit = following.start() if following else len(self.text)
            record = Record(f"line {self._line}", type=name)
            try:
                self._read_command(record, command[2])
            except Malformed as error:
                record.data, record.problem = None, f"the entry is not valid BibTeX: {error}"
                self._position = command.end()
            if record.problem or record.data is not None:
                yield record

    def _is_prose(self, command: re.Match[str]) -> bool:
        """An `@` in the middle of a comment, as in an e-mail address."""
        is_host = "." in (command[1] or "")
        if command[1] and command[2] and not is_host:
            return False
        before = self.text[max(command.start() - 80, 0) : command.start()].rpartition("\n")[2].strip()
        return bool(before) and (is_host or not before.endswith("}"))

    def _read_command(self, record: Record, opening: str) -> None:
        if not (record.type and opening):
            raise Malformed("`@` needs a type and a brace, as in `@article{`")
        closing = "}" if opening == "{" else ")"
        if record.type == "preamble":
            self._value()
        elif record.type == "string":
            if not (macro := self._take(MACRO)):
                raise Malformed('`@string` needs a name and a value, as in `@string{acl = "ACL"}`')
            self.macros[macro[1].lower()] = self._value()
        else:
            key = self._take(KEYS[closing])
            record.id, record.data = key[0] if key else "", self._fields()
        end = self._take(END)
        if not end or end[1] != closing:
            line = self._line + self.text.count("\n", self._start, self._position)
            raise Malformed(f"expected `, name = value` or the closing `{closing}` on line {line}")

    def _fields(self) -> dict[str, str]:
        fields = {}
        while field := self._take(FIELD):
            # BibTeX ignores the case of names, and how a value is wrapped.
            if (name := field[1].lower()) in fields:
                raise Malformed(f"it repeats the field `{name}`. Keep one")
            fields[name] = " ".join(self._value().split())
        return fields

    def _value(self) -> str:
        parts = [self._part()]
        while self._take(JOIN):
            parts.append(self._part())
        return "".join(parts)

    def _part(self) -> str:
        if self.text.startswith(("{", '"'), self._position):
            return self._delimited()
        if not (word := self._take(WORD)):
            raise Malformed("a value is missing after `=` or `#`")
        return word[1] or self._expanded(word[0])

    def _delimited(self) -> str:
        """A backslash escapes nothing, and a quote inside braces is an ordinary character."""
        start, depth = self._position + 1, 0
        closing = "}" if self.text[self._position] == "{" else '"'
        for delimiter in DELIMITER.finditer(self.text, start, self._limit):
            mark = delimiter[0]
            if mark == closing and not depth:
                self._position = delimiter.end()
                return self.text[start : delimiter.start()]
            depth += (mark == "{") - (mark == "}")
            if depth < 0:
                break
        raise Malformed("a value is unclosed. Balance its braces and quotes")

    def _expanded(self, macro: str) -> str:
        if (value := self.macros.get(macro.lower())) is None:
            # BibTeX warns and reads nothing, which would make any two undefined macros equal.
            self.lines_with_undefined_macro.append(self._line)
            return macro
        self._expansion_left -= len(value)
        if self._expansion_left < 0:
            raise EvalreglesError(
                f"{self.file}, line {self._line}: the macros expand past the limit of {EXPANSION_RATIO} "
                "times the file's size. Look for an `@string` that repeats another."
            )
        return value

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self._position, self._limit):
            self._position = match.end()
        return match
