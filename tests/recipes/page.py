"""The code blocks of docs/scorer.md as modules, and answers to try them on."""

import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import evalregles

PAGE = Path(__file__).parents[2] / "docs" / "scorer.md"
EXPECTED = {"nom": "Léa Morel", "competences": ["SQL"]}
RIGHT, PARTLY_RIGHT = {"nom": "LEA MOREL", "competences": ["sql"]}, {"nom": "Léa Morel"}
ANSWERS = [f"```json\n{json.dumps(RIGHT)}\n```", json.dumps(PARTLY_RIGHT), "Sorry."]


def recipe(heading):
    """The first block under a heading, run in the current folder beside the example's rules."""
    evalregles.init(example="cv")
    [code] = re.findall(rf"(?ms)^#+ {heading}\n.*?^```python\n(.*?)^```", PAGE.read_text("utf-8"))
    Path("recipe.py").write_text(code, "utf-8")
    return SimpleNamespace(**runpy.run_path(str(Path("recipe.py").resolve())))
