"""Signals, exhausted resources and unforeseen failures: nothing is left, and the exit code is never 1."""

import os
import re
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import evalregles
from evalregles.cli.main import main
from evalregles.running import pool
from support import MIXED, cli, gold, predictions, process, write

PROGRAM = [sys.executable, "-m", "evalregles"]
TEAM_RULES = '[fields.a]\nnormalise = ["team"]'
WITH_A_THREAD = """
import threading
from evalregles.cli.main import main
threading.Thread(target=threading.Event().wait, daemon=True).start()
main()
"""
SIGNALLED_WRITER = """
import signal, sys
from pathlib import Path
from evalregles.base.writing import write_atomically

def chunks():
    yield b"new" * 10_000
    signal.raise_signal(int(sys.argv[1]))

signal.signal(int(sys.argv[1]), getattr(signal, sys.argv[2]))
write_atomically(Path("report.txt"), chunks())
"""


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=100, check=False, **options)


def one_error():
    return write("g.jsonl", gold({"a": "x"})), write("p.jsonl", predictions({"a": "y"}))


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, 2**19))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_writing_leaves_only_the_old_file(number):
    write("report.txt", "old")
    assert python("-c", SIGNALLED_WRITER, int(number), "SIG_DFL").returncode == -number
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"report.txt": "old"}


def test_writing_leaves_the_callers_signals_as_they_were():
    assert python("-c", SIGNALLED_WRITER, int(signal.SIGHUP), "SIG_IGN").returncode == 0
    assert Path("report.txt").read_text() == "new" * 10_000
    before = signal.getsignal(signal.SIGTERM)
    evalregles.evaluate(*MIXED).write("r" * 250 + ".txt")
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.parametrize("program", [PROGRAM, [sys.executable, "-c", WITH_A_THREAD]], ids=["fork", "spawn"])
def test_ctrl_c_does_not_wait_for_a_batch(install_step, program):
    install_step("open('started', 'w').close() or __import__('time').sleep(600)")
    with subprocess.Popen(
        [*program, "--regles", write("r.toml", TEAM_RULES), *one_error(), "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as child:
        try:
            while not Path("started").exists() and child.poll() is None:
                time.sleep(0.02)
            os.killpg(child.pid, signal.SIGINT)
            assert (child.communicate(timeout=60), child.returncode) == ((b"", b""), 130)
        finally:
            child.kill()


def test_no_fork_among_native_threads_and_no_second_run_of_the_script():
    pd.DataFrame({"id": ["d1"], "a": ["x"]}).to_parquet("g.parquet")
    script = """
import os, evalregles
os.register_at_fork(before=lambda: print("forked", flush=True))
print(evalregles.evaluate("g.parquet", "p.jsonl", jobs=2).total.correct)
"""
    write("p.jsonl", predictions({"a": "X"}))
    result = python(write("script.py", script))
    assert (result.stdout, result.stderr) == ("1\n", "")


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    sizes = []

    def executor(jobs, *_, **__):
        sizes.append(jobs)
        return ThreadPoolExecutor()

    monkeypatch.setattr(pool, "ProcessPoolExecutor", executor)
    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="win32"))
    with pool.process_pool(64, forks=False):
        assert sizes == [61]


def test_windows_leaves_globs_to_evalregles(monkeypatch, capsys):
    for name in ("run-1.jsonl", "run-2.jsonl"):
        write(name, MIXED[1].read_bytes())
    arguments = ["compare", *map(str, MIXED), "run-*.jsonl"]
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["evalregles", *arguments])
    with pytest.raises(SystemExit):
        main(prog_name="evalregles")
    assert capsys.readouterr().out == cli(*arguments).stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_out_of_memory_is_named(install_step, jobs):
    install_step("bytearray(2**60)")
    result = process("--regles", write("r.toml", TEAM_RULES), *one_error(), "--jobs", jobs)
    assert result.returncode == 2 and re.search("Out of memory|MemoryError", result.stderr)


def test_no_room_for_the_copy_of_an_input_names_the_temporary_folder():
    files = write("g.csv", "id,a\n" + "".join(f"{n},{'x' * 1000}\n" for n in range(5000))), one_error()[1]
    result = process(*files, preexec_fn=small_files)
    assert result.returncode == 2 and "set TMPDIR" in result.stderr


def test_no_room_for_the_errors_names_the_temporary_folder(tmp_path):
    files = (
        write("g.jsonl", gold(*[{"a": "x" * 1000}] * 2000)),
        write("p.jsonl", predictions(*[{"a": 1}] * 2000)),
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    result = process(*files, "--format", "json", env=environment, preexec_fn=small_files)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert result.stderr.startswith(f"Error: {tmp_path}: a temporary file") and "set TMPDIR" in result.stderr


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (KeyError("k"), "Unexpected KeyError: 'k'."),
        (BaseException(), "Unexpected BaseException"),
        (EOFError(), "Unexpected EOFError"),
        (MemoryError(), "Out of memory"),
        (PermissionError(13, "Permission denied", "x"), "x: Permission denied."),
    ],
)
def test_any_exception_exits_with_2(monkeypatch, error, cause):
    def fail():
        raise error

    monkeypatch.setattr(evalregles, "plugins", fail)
    result = cli("plugins")
    assert result.exit_code == 2 and result.stderr.startswith(f"Error: {cause}")
    assert "in fail" in cli("plugins", env={"EVALREGLES_TRACEBACK": "1"}).stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "redirection", "code", "cause"),
    [
        (MIXED, ">&-", 2, "Standard output is closed"),
        (MIXED, ">/dev/full", 2, "Standard output cannot be written: No space"),
        (["--help"], ">/dev/full", 2, "No space"),
        (MIXED, "2>&-", 0, ""),
        (["gone.jsonl", "gone.jsonl"], "2>/dev/full", 2, ""),
        (["--no-such-option"], "2>/dev/full", 2, ""),
        (["-", MIXED[1]], "<&-", 2, "standard input is closed"),
    ],
)
def test_a_closed_or_full_stream(arguments, redirection, code, cause):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *PROGRAM, *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=100, check=False)
    assert result.returncode == code and cause in result.stderr and "Traceback" not in result.stderr
