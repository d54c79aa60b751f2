"""Shorthands and data generators that the tests share."""

import json
import re
import subprocess
import sys
import zlib
from base64 import b64decode
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import strategies as st

import evalregles
from evalregles.cli.main import main

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
MIXED = [DATA / "mixed" / "jeu_annote.jsonl", DATA / "mixed" / "resultats.jsonl"]
CORD = ROOT.parent / "shared" / "data" / "cord" / "regles.toml"
EXAMPLES = sorted((ROOT / "regles").glob("*.toml"))
DMY = {"use": "date", "order": "DMY"}


def gold(*documents, **others):
    return [{"id": f"d{n}", "attendu": values, **others} for n, values in enumerate(documents, 1)]


def predictions(*documents):
    return [{"id": f"d{n}", "donnees": values} for n, values in enumerate(documents, 1)]


def score(expected, predicted, rules=None, **options):
    """The report on lists of documents' values."""
    return evalregles.evaluate(gold(*expected), predictions(*predicted), rules, **options)


def one(expected, predicted, **rule):
    """The report on one field, `f`."""
    return score([{"f": expected}], [{"f": predicted}], {"fields": {"f": rule}})


def equal(expected, predicted, *steps, **rule):
    return (
        one(expected, predicted, **rule, **({"normalise": list(steps)} if steps else {})).total.correct == 1
    )


def counts(figures):
    return figures.values.matched, figures.values.expected, figures.values.predicted


def faced(report, table="differences"):
    keys = "place", "predicted_place", "expected", "predicted", "verdict"
    return [tuple(row[key] for key in keys) for row in report.rows(table)]


def tallies(report):
    found = report.to_dict()
    return {key: found[key] for key in ("total", "types", "fields", "empty_baseline")}


def refusal(function, *arguments, **options):
    with pytest.raises(evalregles.EvalreglesError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def readable(report, name):
    """Its rendering, with the page's documents unpacked and its own code left out."""
    text = report.render(name)
    if name != "html":
        return text
    text = re.sub(r'(?s)<script type="module">.*?</script>|<style>.*?</style>|sha256-\S+', "", text)
    return re.sub(r'(?<=id="held">)[^<]+', lambda data: zlib.decompress(b64decode(data[0])).decode(), text)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = lines(content) if isinstance(content, list) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def process(*arguments, **options):
    command = [sys.executable, "-m", "evalregles", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=100, check=False, **options)


KEYS = st.sampled_from("abc")
SCALARS = st.sampled_from(
    [None, True, False, 0, 1, 1.0, 1.5, 2, "", "1", "N/A", "été", "ETE", "a, b", "abcd", "abce"]
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=10,
)
DOCUMENTS = st.dictionaries(KEYS, VALUES, min_size=1)
_INHERITED = {
    "normalise": st.sampled_from(
        [[], ["text"], ["case", "accents"], ["number", "text"], [DMY, "word_order"]]
    ),
    "mode": st.sampled_from(["set", "ordered", "exact"]),
    "extra": st.sampled_from(["ignore", "error"]),
    "nulls": st.sampled_from([[""], ["N/A", []], [{}, 0]]),
    "tolerance": st.sampled_from([{"absolute": 0.5}, {"relative": 1}]),
}
_GRADED = st.sampled_from([{}, {}, {"similarity": "indel"}, {"similarity": "levenshtein", "threshold": 0.7}])
_FIELD = st.fixed_dictionaries(
    {},
    optional=_INHERITED
    | {"unique": st.booleans(), "split": st.just(","), "as_list": st.booleans(), "rows": st.just("set")},
)
_INNER = st.dictionaries(KEYS, _FIELD | st.sampled_from([{"ignore": True}, {"map": True}]), max_size=2)
RULES = st.fixed_dictionaries(
    {
        "document": st.builds(dict.__or__, st.fixed_dictionaries({}, optional=_INHERITED), _GRADED),
        "fields": st.dictionaries(
            KEYS, st.builds(lambda rule, inner: rule | {"fields": inner}, _FIELD, _INNER)
        ),
    }
)


@st.composite
def near(draw, value):
    """A value as an extractor might give it: mostly the same."""
    if draw(st.integers(0, 7)) == 0:
        return draw(VALUES)
    if isinstance(value, list):
        return [draw(near(item)) for item in draw(st.permutations(value))]
    if isinstance(value, dict):
        return {key: draw(near(item)) for key, item in value.items()}
    return value.upper() if isinstance(value, str) and draw(st.booleans()) else value


@st.composite
def with_alternatives(draw, value):
    if isinstance(value, list):
        value = [draw(with_alternatives(item)) for item in value]
    elif isinstance(value, dict):
        value = {key: draw(with_alternatives(item)) for key, item in value.items()}
    return {"$any": draw(st.permutations([value, draw(VALUES)]))} if draw(st.integers(0, 9)) == 9 else value


@st.composite
def data_sets(draw, alternatives=False):
    expected = draw(st.lists(DOCUMENTS, min_size=1, max_size=4))
    predicted = [{key: draw(near(value)) for key, value in values.items()} for values in expected]
    if alternatives:
        expected = [
            {key: draw(with_alternatives(value)) for key, value in values.items()} for values in expected
        ]
    return expected, predicted
