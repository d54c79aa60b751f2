import importlib
import itertools
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=2000)
settings.load_profile("seeded")

_numbers = itertools.count()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a package whose module is `code`, with a real entry point."""

    def install(code, package="team-steps", version="1.0"):
        module = f"team_plugin_{next(_numbers)}"
        site = tmp_path / f"site-{module}"
        info = site / f"{package.replace('-', '_')}-{version}.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
        (info / "entry_points.txt").write_text(f"[evalregles]\nteam = {module}\n")
        (site / f"{module}.py").write_text("from evalregles import *\n" + textwrap.dedent(code))
        monkeypatch.setattr(sys, "path", [str(site), *sys.path])
        monkeypatch.setenv("PYTHONPATH", str(site))
        importlib.invalidate_caches()

    return install


@pytest.fixture
def install_step(install):
    """Install the step `team`, whose function is `lambda value: <expression>`."""

    def install_step(expression, arguments="", **package):
        install(
            f"""
            import os, re

            @hookimpl
            def evalregles_normalisers():
                return [Normaliser("team", "A team's step", lambda: lambda value: {expression}, {arguments})]
            """,
            **package,
        )

    return install_step
