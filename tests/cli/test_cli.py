import os
import pty
import re
import signal
import subprocess
import sys
import time

import pytest

from support import EXAMPLES, MIXED, ROOT, cli, gold, predictions, process, write

PROGRAM = [sys.executable, "-m", "evalregles"]


def on_terminal(*arguments, **environment):
    reader, writer = pty.openpty()
    clean = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    with subprocess.Popen(
        [*PROGRAM, *arguments], stdout=writer, stderr=writer, env=clean | {"TERM": "xterm"} | environment
    ):
        os.close(writer)
        output = b""
        with pytest.raises(OSError):  # Linux's way to say that the other end has closed
            while True:
                output += os.read(reader, 4096)
    os.close(reader)
    return output.decode()


def test_the_main_job_at_the_root_prints_what_the_readme_shows():
    output = process("--regles", "cv.toml", cwd=ROOT).stdout
    shown = re.search(r"(?s)```text\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))[1]
    assert [line for line in shown.splitlines() if line.strip(" …") and line not in output.splitlines()] == []


def test_colour_only_on_a_terminal_that_wants_it():
    assert "\x1b[1;31m60.0%" in on_terminal(*MIXED)
    assert "\x1b" not in on_terminal(*MIXED, NO_COLOR="1") + process(*MIXED).stdout


@pytest.mark.parametrize("command", [[], ["audit"], ["compare", MIXED[1]]])
def test_tables_fit_a_narrow_terminal(command):
    output = on_terminal(*command[:1], *MIXED, *command[1:], COLUMNS="80")
    assert max(map(len, re.sub(r"\x1b\[[\d;]+m", "", output).splitlines())) <= 80


def test_a_progress_bar_only_on_a_terminal(install_step):
    install_step("__import__('time').sleep(0.4)")
    files = write("g.jsonl", gold({"a": "x"})), write("p.jsonl", predictions({"a": "y"}))
    write("r.toml", '[fields.a]\nnormalise = ["team"]')
    assert "#]  1/1" in on_terminal("--regles", "r.toml", *files)
    assert process("--regles", "r.toml", *files).stderr == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.jsonl", "p.jsonl"], "gone.jsonl: no such file"),
        (["audti"], 'Did you mean "audit"?'),
        ([MIXED[0]], "No predictions to read"),
        ([*MIXED, "--locked"], "--regles"),
        (["--regles", EXAMPLES[2], "--locked"], "no such lock"),
        ([*MIXED, "--format", "pdf"], "Invalid value"),
        (["init"], "--example"),
    ],
)
def test_what_cannot_run_exits_with_2_and_no_score(arguments, cause):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_options_may_come_before_the_command():
    assert cli("--regles", EXAMPLES[2], "audit").stdout.startswith("The audit passes")


def test_help_and_completion():
    assert all(part in cli("--help").stdout for part in ("Examples:", "--fail-under", "compare"))
    for words, wanted in (
        ("evalregles au", "audit"),
        ("evalregles --fai", "--fail-under"),
        ("evalregles g --format ju", "junit"),
    ):
        environment = {
            "_EVALREGLES_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        assert process(env=os.environ | environment).stdout == f"plain,{wanted}\n"


@pytest.mark.parametrize(
    "environment",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"},
    ],
)
@pytest.mark.parametrize("command", [["--format", "json"], ["audit", "--format", "html", "--lang", "fr"]])
def test_the_same_bytes_in_any_environment(environment, command):
    arguments = *command, "--regles", EXAMPLES[0]
    assert process(*arguments, env=os.environ | environment).stdout == cli(*arguments).stdout != ""


def test_quiet_on_a_closed_pipe():
    with subprocess.Popen([*PROGRAM, *MIXED], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_quiet_on_ctrl_c(install_step, tmp_path, jobs):
    install_step("open('started', 'w').close() or __import__('time').sleep(1)")
    write("r.toml", '[fields.a]\nnormalise = ["team"]')
    files = write("g.jsonl", gold({"a": "x"})), write("p.jsonl", predictions({"a": "y"}))
    command = [*PROGRAM, "--regles", "r.toml", *files, "--jobs", jobs]

    def interruptible():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=interruptible,
    ) as child:
        while not (tmp_path / "started").exists() and child.poll() is None:
            time.sleep(0.02)
        os.killpg(child.pid, signal.SIGINT)
        assert (child.communicate(), child.returncode) == ((b"", b""), 130)
