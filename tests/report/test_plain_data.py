"""Reports hold no rules and no input: they pickle, copy, load, and can be read by several threads."""

import copy
import gc
import json
import multiprocessing
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evalregles
from support import DATA, EXAMPLES, MIXED, gold, predictions, refusal, score, write

FORMATS = ["text", "json", "csv", "markdown", "junit", "html"]
REPORTS = [
    lambda: evalregles.evaluate(*MIXED, by="type", fail_under=0.99, title="Mixed"),
    lambda: evalregles.evaluate(rules=EXAMPLES[3], bascet=True),
    lambda: evalregles.compare(*MIXED, MIXED[1], MIXED[1], by="type"),
    lambda: evalregles.audit(rules=EXAMPLES[1]),
]


@pytest.mark.parametrize("make", REPORTS)
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda report: pickle.loads(pickle.dumps(report))]
)
def test_reports_pickle_and_copy(make, duplicate):
    report = make()
    twin = duplicate(report)
    assert twin == report and [twin.render(name, "fr") for name in FORMATS] == [
        report.render(name, "fr") for name in FORMATS
    ]


@pytest.mark.parametrize("make", REPORTS)
def test_a_stored_report_loads_as_it_was(make):
    report = make()
    report.write("r.json")
    loaded = evalregles.load("r.json")
    assert (type(loaded), loaded.passed) == (type(report), report.passed)
    assert [loaded.render(name) for name in FORMATS[:-1]] == [report.render(name) for name in FORMATS[:-1]]


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return (
        len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part
    )


@pytest.mark.parametrize("path", sorted((DATA / "format-1").glob("*.json")), ids=lambda path: path.name)
def test_format_1_loads_whole_and_renders(path):
    report = evalregles.load(path)
    assert holds(report.to_dict(), json.loads(path.read_bytes()))
    for name in FORMATS:
        assert report.render(name) and report.redact().render(name, "fr")


def test_a_loaded_report_has_its_differences_but_no_right_values():
    report = evalregles.load(DATA / "format-1" / "nested.json")
    assert len(list(report.rows("differences"))) == 5 and "loaded from JSON" in refusal(report.rows, "values")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[1]", "no `format`"),
        ("{", "not a report"),
        ('{"format": 9, "signature": ""}', "later release"),
        ('{"format": 1, "signature": ""}', "missing"),
    ],
)
def test_what_is_no_report_is_refused(content, cause):
    assert cause in refusal(evalregles.load, write("r.json", content))


def test_a_large_report_outlives_its_inputs_and_serves_several_threads():
    files = (
        write("g.jsonl", gold(*[{"a": "x" * 200, "b": "y" * 200}] * 8000)),
        write("p.jsonl", predictions(*[{"a": 1, "b": "y" * 200}] * 8000)),
    )
    report = evalregles.evaluate(*files)
    for name in files:
        Path(name).unlink()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(report.to_dict()["errors"]), range(4))) == {8000}
        list(pool.map(report.write, ["r.json"] * 4))
    assert len(evalregles.load("r.json").errors) == 8000 and [path.name for path in Path().iterdir()] == [
        "r.json"
    ]
    assert sum(1 for _ in pickle.loads(pickle.dumps(report)).rows("values")) == 16000


def test_a_redacted_report_holds_no_value_even_when_pickled():
    report = evalregles.evaluate(
        gold({"a": "zqa", "b": ["zqb"]}, lang="zqc"), predictions({"a": "zqa", "b": ["zqd"]}), by="lang"
    )
    assert b"zq" in pickle.dumps(report) and b"zq" not in pickle.dumps(report.redact())


def test_the_collector_is_left_alone():
    class Cycle:
        pass

    states, garbage = [], Cycle()
    garbage.itself, watched = garbage, weakref.ref(garbage)
    del garbage
    before = gc.isenabled(), gc.get_threshold()
    score([{"a": 1}], [{"a": 1}], progress=lambda *_: states.append((gc.isenabled(), gc.get_threshold())))
    gc.collect()
    assert (states, watched()) == ([before], None)


def test_repeated_calls_keep_nothing():
    def objects_after(calls):
        for n in range(calls):
            score([{"a": [{"b": n}]}], [{"a": [{"b": "x"}]}])
        gc.collect()
        return len(gc.get_objects())

    assert abs(objects_after(5) - objects_after(100)) < 100


def test_inside_a_worker_of_a_pool_one_process_is_used():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert (
            pool.apply(
                eval, (f"__import__('evalregles').evaluate(*{list(map(str, MIXED))}, jobs=2).total.correct",)
            )
            == 90
        )


def test_dir_lists_the_public_names():
    assert {"evaluate", "load", "Report", "Row", "Figures"} <= set(dir(evalregles))
