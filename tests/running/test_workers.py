"""One process, a pool and a cluster give the same bytes, or a clear failure."""

import random
import socket
from contextlib import contextmanager

import pytest
from distributed import LocalCluster

import evalregles
from support import gold, lines, predictions, process, refusal, write

TEAM_RULES = '[fields.name]\nnormalise = ["team"]'


@pytest.fixture
def files():
    rng = random.Random(0)
    expected = [
        {"name": f"Name {n}", "rows": [{"q": rng.randrange(3)} for _ in range(3)], "pad": "x" * 700}
        for n in range(2200)
    ]
    runs = [
        predictions(
            *(own | {"name": own["name"].upper(), "rows": rng.choice(expected)["rows"]} for own in expected)
        )
        for _ in range(2)
    ]
    shuffled = lines(rng.sample(runs[1], 2100)) + '{"cut'
    return (
        write("g.jsonl", gold(*expected)),
        write("a.jsonl", runs[0]),
        write("b.jsonl", shuffled.encode("utf-16")),
    )


@contextmanager
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    scheduler = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, silence_logs=50, **options
    ) as own:
        yield own.scheduler_address


def test_the_same_bytes_everywhere(files):
    with cluster() as address:
        for command in (["--bascet"], ["compare"], ["audit"]):
            outputs = [
                process(*command, *files, "--format", "json", *where).stdout
                for where in (["--jobs", 1], ["--jobs", 2], ["--scheduler", address])
            ]
            assert outputs[0] == outputs[1] == outputs[2] != ""


def test_a_pool_from_python_names_a_bad_gold_line(files):
    assert (
        evalregles.evaluate(*files[:2], jobs=2).to_dict() == evalregles.evaluate(*files[:2], jobs=1).to_dict()
    )
    bad = gold(*[{"a": 1}] * 1500, "text")
    assert "bad.jsonl, line 1501" in refusal(evalregles.evaluate, write("bad.jsonl", bad), files[1], jobs=2)


def test_a_killed_process_is_a_clear_failure(files, install_step):
    install_step("os._exit(9) if value == 'NAME 1700' else value")
    result = process("--regles", write("r.toml", TEAM_RULES), *files[:2], "--jobs", 2)
    assert (result.returncode, result.stdout) == (2, "")
    assert "A worker died" in result.stderr and "Traceback" not in result.stderr


def test_a_killed_cluster_worker_changes_nothing(files, install_step, tmp_path):
    once = f"value == 'NAME 1700' and not os.path.exists({str(tmp_path / 'died')!r})"
    install_step(f"(os.mkdir({str(tmp_path / 'died')!r}), os._exit(9)) if {once} else value.lower()")
    arguments = "--regles", write("r.toml", TEAM_RULES), *files[:2], "--format", "json"
    with cluster() as address:
        survived = process(*arguments, "--scheduler", address)
    assert (tmp_path / "died").exists()
    assert survived.stdout == process(*arguments, "--jobs", 1).stdout != ""


def test_workers_with_another_signature_are_refused(files, install_step):
    install_step("value", version="1.0")
    with cluster() as address:
        install_step("value", version="2.0")
        result = process("--regles", write("r.toml", TEAM_RULES), *files[:2], "--scheduler", address)
    assert (result.returncode, result.stdout) == (2, "")
    assert "A worker has the signature" in result.stderr


def test_no_cluster_at_the_address(files, monkeypatch):
    monkeypatch.setattr("evalregles.running.cluster.CONNECTION_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "no Dask cluster" in refusal(evalregles.evaluate, *files[:2], scheduler=address)
