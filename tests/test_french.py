"""The catalogue against the source, and French as a user meets it."""

import ast
import gzip
import itertools
import json
import re
import string
import sys
import time
import tomllib
from functools import cache
from pathlib import Path
from subprocess import run

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalregles
from evalregles.base.language import Language, catalogue, say
from evalregles.base.recognition import PLACES
from evalregles.base.validation import packaged
from evalregles.render.html.assets import phrases as phrases_of_the_script
from support import EXAMPLES, MIXED, ROOT, cli, gold, lines, predictions, process, refusal, score, write

FRENCH = Language("fr")
CATALOGUE = ROOT / "evalregles" / "french"
SOURCES = {
    file.relative_to(ROOT).as_posix(): file
    for pattern in ("evalregles/**/*.py", "plugins/*/evalregles_*/*.py")
    for file in sorted(ROOT.glob(pattern))
}
# Here every sentence is a message. Elsewhere, only those that are raised or that name a failure are sought.
ALL_MESSAGES = re.compile(
    r"evalregles/(base|cli|commands|hooks|inputs|rules|running|scoring)/|judging/(asking|judge|outcome)"
    r"|evalregles_bibtex|chat/server|entailment/model"
)
CAUSES = {"EvalreglesError", "Failure", "BadGold", "Unreadable", "Answer", "failure", "refuse"}
# Help, descriptions of plugins, enumerations, and what only a programmer reads.
NOT_MESSAGES = {"option", "Reader", "AssertionError", "AttributeError", "RecordKind", "HEADER", "CONTENTS"}
ENGLISH = re.compile(r"\b(the|is|are|not|of|and|has|no|to|it|its|with|for|or|line|row|unknown|Error)\b")


# The catalogue


@cache
def tree(name):
    return ast.parse(SOURCES[name].read_text("utf-8"))


def name_of(node):
    """What is called, assigned or defined there."""
    named = (
        node.func if isinstance(node, ast.Call) else node.targets[0] if isinstance(node, ast.Assign) else node
    )
    return getattr(named, "id", None) or getattr(named, "attr", None) or getattr(named, "name", "")


def templates():
    for name in SOURCES:
        for node in ast.walk(tree(name)):
            is_said = isinstance(node, ast.Call) and name_of(node) in ("t", "say")
            is_template = isinstance(node, ast.Assign) and name_of(node) == "template"
            if isinstance(text := node.args[0] if is_said else is_template and node.value, ast.Constant):
                yield text.value
    for file in (ROOT / "evalregles").rglob("*.j2"):
        yield from re.findall(r'\bt\("([^"]+)"', file.read_text("utf-8"))
    yield from phrases_of_the_script()
    yield from (p.summary for p in evalregles.plugins() if (p.kind, p.package) == ("step", "evalregles"))


def meanings():
    """What `init` says of the keys that it writes."""
    for side in ("gold", "predictions"):
        for key, setting in packaged("rules").schema["properties"][side]["properties"].items():
            if key != "path":
                yield setting["description"].partition(";")[0].replace("{", "{{").replace("}", "}}")


def texts(node, is_message):
    """The literal texts under a node that are, or are part of, a message."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_word_list = isinstance(node, ast.Attribute) and node.attr == "split"
    if is_docstring or is_word_list or name_of(node) in NOT_MESSAGES:
        return
    if is_message and isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    is_message = is_message or isinstance(node, ast.Raise) or name_of(node) in CAUSES
    for child in ast.iter_child_nodes(node):
        yield from texts(child, is_message)


def phrases(text):
    return re.findall(r"[A-Za-z']{2,}(?: [A-Za-z']+)+", re.sub(r"\{[^{}]*\}|`[^`]*`?", "_", text))


def keys_of(file):
    return list(tomllib.loads(file.read_text("utf-8")))


def test_every_template_has_its_french_with_the_same_placeholders():
    assert {*templates(), *meanings(), *PLACES} - set(catalogue()) == set()
    for pair in catalogue().items():
        english, french = (
            {name for _, name, _, _ in string.Formatter().parse(text) if name} for text in pair
        )
        assert english == french, pair


def test_a_key_stands_in_one_file():
    keys = [key for file in CATALOGUE.glob("*.toml") for key in keys_of(file)]
    assert sorted(keys) == sorted(set(keys))


def test_no_key_outlives_its_message():
    source = "\n".join(text for name in SOURCES for text in texts(tree(name), True))
    others = set(catalogue()) - {*templates(), *meanings(), *keys_of(CATALOGUE / "libraries.toml")}

    def is_written(phrase):
        """A word or two of it may come from a placeholder of the source."""
        pairs = list(itertools.pairwise(phrase.split()))
        return sum(" ".join(pair) not in source for pair in pairs) <= 2

    assert [key for key in others if not all(map(is_written, phrases(key)))] == []
    assert others & set(keys_of(CATALOGUE / "reports.toml")) == set()


def test_every_phrase_of_a_message_is_in_the_catalogue():
    known = "\n".join(catalogue())
    missing = [
        (name, phrase)
        for name in sorted(SOURCES)
        for text in texts(tree(name), bool(ALL_MESSAGES.search(name)))
        for phrase in phrases(text)
        if phrase.count(" ") > 1 and phrase not in known
    ]
    assert missing == []


def filled(text, values):
    """An f-string's text. `values` are by expression, and any other is a figure."""
    parts = getattr(text, "values", [text])
    return "".join(p.value if isinstance(p, ast.Constant) else values.get(ast.unparse(p), "7") for p in parts)


def fillings(text, file):
    """What it may come to: each value is a figure, nothing, a cause, a place, or a text of the same file."""
    names = sorted({ast.unparse(p) for p in getattr(text, "values", ()) if not isinstance(p, ast.Constant)})
    for values in itertools.product(["7", "", "unknown key", "f, line 7"], repeat=len(names)):
        yield filled(text, dict(zip(names, values)))
    for name, node in itertools.product(names, ast.walk(file)):
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and type(node.value) is str):
            yield filled(text, {name: filled(node, {})})


def test_every_error_that_is_raised_is_recognised():
    raised = [
        (name, node.args[0])
        for name in sorted(SOURCES)
        for node in ast.walk(tree(name))
        if isinstance(node, ast.Call) and name_of(node) == "EvalreglesError"
        if isinstance(node.args[0], ast.Constant | ast.JoinedStr)
    ]

    def is_recognised(name, message):
        parts = getattr(message, "values", [message])
        own = [phrase for part in parts if isinstance(part, ast.Constant) for phrase in phrases(part.value)]
        own = [phrase for phrase in own if ENGLISH.search(phrase)] or own[:1]
        translations = map(FRENCH.translate, fillings(message, tree(name)))
        return any(not any(phrase in french for phrase in own) for french in translations)

    assert len(raised) > 100
    assert [
        (name, ast.unparse(message)) for name, message in raised if not is_recognised(name, message)
    ] == []


def test_french_typography():
    for french in catalogue().values():
        prose = re.sub(r"`[^`]*`|\{\{.*?\}\}|\{[^{}]*\}|https://|\(%\)|\(\?:…\)", "_", french)
        assert not re.search("[^\xa0][%:;?!»]|«[^\xa0]", prose), french
    assert FRENCH.percent(0.947) == "94,7\xa0%"


# Recognising a plain string


def plain_spaces(text):
    return text.replace("\xa0", " ")


@pytest.mark.parametrize("n", [0, 1, 2, 1234567])
def test_a_message_reads_the_same_without_its_template(n):
    for message in [
        say("{file}: {n:id is|ids are} not in the gold, such as {ids}.", file="p.jsonl", n=n, ids='"a", "b"'),
        say(
            "{name}: {figure} is below the minimum of {minimum}%.",
            name=say("All fields"),
            minimum=90,
            figure=say("{correct}/{total} ({ratio:%})", correct=n, total=2 * n, ratio=0.5),
        ),
        say(
            "{where}: unreadable, and skipped: {cause}.",
            where="standard input, line 1234",
            cause="unknown key",
        ),
    ]:
        assert FRENCH.translate(str.__str__(message)[:]) == FRENCH.translate(message) != message


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A team's own warning against something, expected",
        "KeyError: missing",
        "from 1 to 2 (3)",
        "{n} more {",
        "x failed: for its own reasons.",
        "black and white.jsonl and b.jsonl get the same verdicts.",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert FRENCH.translate(text) == text


USERS_TEXTS = [
    "missing",
    "unknown key",
    "a: b ; c ? 1,234.5% !",
    "x.csv, line 3: no such file.",
    "salt and pepper",
    "a. For example: 3",
    "The predictions are the gold itself, so this scores no extractor.",
    "3 is not of type 'string'",
    "a: the record is not an object",
    "{0} {cause} \\1",
]


@pytest.mark.parametrize("text", USERS_TEXTS)
def test_users_text_is_never_touched(text):
    shown = json.dumps(text)
    write("s.json", '{"properties": {"a": {"type": "integer"}}}')
    failed = score([{"a": 1}], [{"a": text}], {"predictions": {"schema": "s.json"}}).errors[0].detail
    for message, expected in [
        (failed, f"à `a`\xa0: {shown} n’est pas un nombre entier"),
        (refusal(score, [], [], {"fields": {"a": {"normalise": [text]}}}), f"l’étape «\xa0{text}\xa0» est"),
        (
            refusal(score, [], [], {"fields": {text: {"mode": text}}}),
            f"{shown} ne figure pas parmi «\xa0exact",
        ),
        (refusal(score, [], [], {"document": {"equal": [[text, "z"]]}}), f'{shown} et "z" diffèrent'),
        (refusal(score, [{"a": 1}], [{"a": 1}], by=[text]), f"n’a de «\xa0{text}\xa0» pour"),
    ]:
        assert expected in FRENCH.translate(message)


@pytest.mark.parametrize("name", ["missing", "Score", "a: b ; 1,234.5% !", "unknown key", "black and white"])
def test_the_name_of_a_file_is_never_touched(name):
    assert FRENCH.translate(refusal(evalregles.evaluate, name, name)) == f"{name}\xa0: fichier introuvable."
    assert FRENCH.translate(f"{name}, line 3: unknown key") == f"{name}, ligne 3\xa0: clé inconnue"


@given(st.lists(st.sampled_from([*sorted(catalogue()), ": ", '"', ". ", "7"]), max_size=5).map("".join))
def test_any_text_can_be_given_and_english_never_changes(text):
    assert isinstance(FRENCH.translate(text), str) and Language().translate(text) == text


@pytest.mark.parametrize(
    "piece", ["a: ", '"', '\\"', "[", "1", ", line 1", "unknown key; ", ".", " (column 1)"]
)
def test_long_and_odd_texts_take_little_time(piece):
    start = time.process_time()
    text = piece * (20_000 // len(piece))
    assert FRENCH.translate(f"{text}: no such file.").endswith("fichier introuvable.")
    assert FRENCH.translate(text)
    assert time.process_time() - start < 5


def test_many_causes_take_little_time():
    start = time.process_time()
    for n in range(5000):
        cause = f"it breaks the schema at `rows[{n}]`: \"v{n}\" is not of type 'integer'"
        assert FRENCH.translate(cause).endswith("n’est pas un nombre entier")
    assert time.process_time() - start < 5


def test_english_never_opens_the_catalogue():
    code = (
        "import sys, evalregles; from evalregles.base.language import catalogue;"
        "evalregles.evaluate(*sys.argv[1:], fail_under=1).render();"
        "print(catalogue.cache_info().currsize, 'evalregles.base.recognition' in sys.modules)"
    )
    assert run([sys.executable, "-c", code, *MIXED], capture_output=True, text=True).stdout == "0 False\n"


# Reports


def test_reports():
    assert cli(*MIXED, "--lang", "fr").stdout.startswith("90/95 champs corrects (94,7\xa0%)\n")
    assert ";90;95;0,947" in cli(*MIXED, "--lang", "fr", "--format", "csv").stdout


def messages(report):
    yield from report.warnings
    yield from report.failures()
    for part, key in [
        ("gates", "message"),
        ("hints", "message"),
        ("findings", "message"),
        ("patterns", "summary"),
        ("comparisons", "conclusion"),
    ]:
        yield from (getattr(item, key) for item in getattr(report, part, ()))


def reports_with_much_to_say():
    expected = gold(*({"n": n, "day": "2020-03-04", "name": "Zoé"} for n in range(1200)))
    good = predictions(*(record["attendu"] for record in expected))
    bad = predictions(*({"n": n % 2, "day": "04/03/2020", "nmae": "Zoé"} for n in range(1300)))
    write("p.jsonl", lines(bad) + "{cut\n")
    rules = {"fields": {"dya": {"minimum": 0.995}, "n": {"tolerance": {"absolute": 5}}}}
    yield evalregles.evaluate(expected, "p.jsonl", rules, fail_under=0.955)
    yield evalregles.compare(expected, good, "p.jsonl", good, fail_on_regression=True)
    yield evalregles.audit(expected, "p.jsonl", rules)
    for example in EXAMPLES:
        yield evalregles.evaluate(rules=example, measure="f1", fail_under=1)


def test_a_stored_report_has_the_same_french():
    for report in reports_with_much_to_say():
        report.write("r.json")
        french = list(map(FRENCH.translate, messages(report)))
        assert french and list(map(FRENCH.translate, messages(evalregles.load("r.json")))) == french


@pytest.mark.parametrize(
    ("answer", "settings", "cause"),
    [
        (
            '{"a": 1,, }',
            {"decode": True},
            "le texte n’est pas du JSON valide : une clé entre guillemets droits",
        ),
        ("Sorry.", {"decode": True}, "le texte n’a pas d’objet JSON pour réponse finale"),
        ('{"a": 1}', {}, "C’est du JSON dans un texte : ajoutez `decode = true`"),
        ([1], {}, "ses valeurs sont une liste"),
        ({"b": 1}, {"schema": {"required": ["a"]}}, "à `.` : la clé 'a' est obligatoire"),
        ({"a": 9}, {"schema": {"properties": {"a": {"maximum": 3}}}}, "9 est supérieur au maximum de 3"),
        ({"a": 1, "b": 2}, {"rename": {"b": "a"}}, "`rename` donne le nom « a » à deux valeurs différentes"),
    ],
)
def test_causes_of_failure(answer, settings, cause):
    report = score([{"a": 1}] * 2, [answer, {"a": 1}], {"predictions": settings})
    detail = json.loads(report.render("json", "fr"))["errors"][0]["detail"]
    french = plain_spaces(FRENCH.translate(detail))
    assert cause in french and not ENGLISH.search(french) and cause not in plain_spaces(detail)


# The command line

GOLD, PREDICTIONS = lines(gold({"a": 1}, {"a": 2})), lines(predictions({"a": 1}, {"a": 3}))


def french_error(*arguments):
    result = cli(*arguments, "--lang", "fr")
    assert result.exit_code == 2 and "Erreur\xa0: " in result.stderr
    assert not ENGLISH.search(re.sub('`.*?`|«.*?»|".*?"', "", result.stderr))
    return plain_spaces(result.stderr)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (
            "[fields.a",
            "r.toml : TOML invalide : il manque ']' à la fin du nom d’une table (à la fin du fichier).",
        ),
        ("measure = “f1”", "valeur invalide (ligne 1, colonne 11). Utilisez des guillemets droits."),
        ("[feilds.a]", "r.toml : feilds : clé inconnue. Vouliez-vous dire « fields » ?"),
        ("[fields.a]\nnormalise = ['dat']", "l’étape « dat » est inconnue. Vouliez-vous dire « date » ?"),
        ("[fields.a]\nmode = 'x'\nweight = 'y'", "Les règles ont 2 problèmes :\n  r.toml : fields.a."),
        ("[fields.a]\nnormalise = [{use = 'phone', region = 'ZZ'}]", "« ZZ » n’est pas une région."),
        (
            "[fields.a]\nnormalise = [{use = 'replace', pattern = '(', by = ''}]",
            "parenthèse n’est pas fermée",
        ),
        ("[fields.a]\nthreshold = 2", "2 est supérieur au maximum de 1."),
        ("[fields.a]\nequal = [['x', 'y']]", '"x" et "y" diffèrent selon cette règle.'),
        (
            "[policy]\nallow = ['case']",
            "la chaîne par défaut : la politique autorise « case », mais pas « text ».",
        ),
        ("[gold]\nschema = 's.json'", "s.json : fichier ou dossier introuvable. Vérifiez le chemin."),
        (
            "[gold]\nschema = 'g.jsonl'",
            "JSON invalide : autre chose suit l’enregistrement (ligne 2, colonne 1).",
        ),
        ("decisions = 'g.jsonl'", "Corrigez cette ligne, ou retirez-la."),
        ("[gold]\nonly = ['cv']", "`only` demande « cv »"),
        ("[predictions]\nvalues = [['x'], ['y']]", "aucune prédiction n’a ses valeurs sous `x` ou `y`."),
    ],
)
def test_broken_rules(rules, expected):
    files = write("g.jsonl", GOLD), write("p.jsonl", PREDICTIONS)
    assert expected in french_error(*files, "--regles", write("r.toml", rules))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("g.jsonl", "", "g.jsonl : aucun document de référence : il ne contient aucun enregistrement."),
        ("g.jsonl", GOLD + "{oups\n", "g.jsonl, ligne 3 : JSON invalide : une clé entre guillemets droits"),
        ("g.jsonl", PREDICTIONS, "Les deux fichiers sont-ils intervertis ?"),
        ("g.jsonl", GOLD.replace('"d', '"e'), "Ceux de la référence sont « e1 », « e2 » ;"),
        ("a and b.jsonl", GOLD.replace("d2", "d1"), "a and b.jsonl, ligne 1 et a and b.jsonl, ligne 2."),
        ("g.csv", "nom,a\nd1,1\n", "aucune ligne n’a de colonne « id »."),
        ("g.csv", 'id,a\nd1,"x"y\nd2,2\n', "g.csv, ligne 2 : un guillemet est mal placé"),
        ("g.jsonl.gz", gzip.compress(GOLD.encode(), mtime=0)[:-12], "le fichier compressé est tronqué"),
        ("g.xlsx", "id,a", "g.xlsx : lecture impossible au format"),
        ("g.pdf", "%PDF", "aucun lecteur pour ce genre de fichier"),
        ("g.bib", "@article{d1, a = 1, a = 2}", "elle répète le champ `a`"),
    ],
    ids=lambda value: value[:12],
)
def test_broken_gold(name, content, expected):
    result = cli(write(name, content), write("p.jsonl", PREDICTIONS), "--lang=fr")
    assert result.exit_code == 2 and expected in plain_spaces(result.stderr)
    assert not ENGLISH.search(result.stderr.replace(name, ""))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("g.json p.jsonl", "g.json : fichier introuvable. Vouliez-vous dire « g.jsonl » ?"),
        ("audti", "audti : ce n’est ni un fichier ni une commande. Vouliez-vous dire « audit » ?"),
        ("g.jsonl", "Aucune prédiction à lire."),
        ("g.jsonl p.jsonl --report r.pdf", "le nom d’un rapport doit avoir l’une des extensions"),
        ("g.jsonl p.jsonl --fail-under 90", "est une proportion entre 0 et 1"),
        (
            "g.jsonl p.jsonl --fail-under 0,9",
            "Valeur invalide pour --fail-under : '0,9' n’est pas un nombre.",
        ),
        ("--jobs 0", "0 n’est pas entre 1 et 256."),
        ("--format pdf", "'pdf' ne figure pas parmi 'text', 'json'"),
        ("--reglse r.toml", "L’option --reglse n’existe pas. Vouliez-vous dire"),
        ("compare g.jsonl", "Il manque l’argument `BASELINE`."),
        ("audit --regles cv.toml", "Pour copier l’exemple, lancez `evalregles init --example cv`."),
        ("init --example cvv", "L’exemple « cvv » n’existe pas."),
        ("lock", "Pour de l’aide, lancez `main lock --help`.\n\nErreur : Il manque l’option --regles."),
        ("explain a 1 2 --regles absent.toml", "absent.toml : fichier de règles introuvable"),
        ("judge g.jsonl p.jsonl", "aucun champ n’a de juge"),
        ("plugins more", "Un argument est en trop (more)."),
    ],
)
def test_wrong_arguments(arguments, expected):
    write("g.jsonl", GOLD), write("p.jsonl", PREDICTIONS)
    assert expected in french_error(*arguments.split())


def test_the_language_may_come_before_the_command_and_english_is_the_default():
    assert "Erreur" in cli("--lang", "fr", "lock").stderr
    assert cli("lock").stderr == (
        "Usage: main lock [OPTIONS]\nTry 'main lock --help' for help.\n\nError: Missing option '--regles'.\n"
    )
    assert "Error: Invalid value for '--lang'" in cli("lock", "--lang", "de").stderr


def test_init_and_lock():
    write("g.jsonl", GOLD), write("p.jsonl", PREDICTIONS.replace("donnees", "sortie"))
    drafted = cli("init", "g.jsonl", "p.jsonl", "--lang", "fr")
    assert "champs corrects" in drafted.stdout and not ENGLISH.search(drafted.stderr)
    assert 'values = "sortie"  # Où se trouvent les valeurs' in drafted.stderr
    assert drafted.stderr.endswith("Ensuite\xa0: evalregles --regles regles.toml --lang fr\n")
    assert "verrou introuvable" in french_error("--regles", "regles.toml", "--locked")
    assert cli("lock", "--regles", "regles.toml", "--lang", "fr").stderr == "Fichier écrit\xa0: regles.lock\n"
    write("regles.toml", "measure = 'score'\n" + Path("regles.toml").read_text("utf-8"))
    assert "Les règles se sont écartées de regles.lock" in french_error("--regles", "regles.toml", "--locked")


def test_an_error_in_a_worker(install_step):
    install_step("1 / 0")
    write("g.jsonl", gold(*[{"a": "x"}] * 3000)), write("p.jsonl", predictions(*[{"a": "y"}] * 3000))
    write("r.toml", "[fields.a]\nnormalise = ['team']")
    result = process("g.jsonl", "p.jsonl", "--regles", "r.toml", "--jobs", "2", "--lang", "fr")
    assert result.returncode == 2
    assert "« team », du paquet team-steps 1.0, a échoué sur '" in plain_spaces(result.stderr)


def test_a_reader_s_warning():
    write("g.bib", "".join(f"@article{{d{n}, journal = acl}}\n" for n in range(9)))
    noted = plain_spaces(cli("g.bib", "g.bib", "--format", "json", "--lang", "fr").stderr)
    assert re.search(
        r"Avertissement : g.bib, ligne 1, ligne 2.* et \d de plus : une macro n’est précédée", noted
    )


def test_a_judge_s_failure(install):
    install(
        """
        @hookimpl
        def evalregles_judges():
            return [Judge("mute", "Never answers", lambda: lambda pairs: [])]
        """
    )
    write("g.jsonl", gold({"a": "le chat dort"})), write("p.jsonl", predictions({"a": "un chien court"}))
    write("r.toml", "[judges.j]\nuse = 'mute'\n[fields.a]\njudge = 'j'")
    result = cli("judge", "g.jsonl", "p.jsonl", "--regles", "r.toml", "--lang", "fr")
    assert result.exit_code == 1 and not ENGLISH.search(result.stderr)
    assert plain_spaces(result.stderr).startswith(
        "Échec : a : le juge « j » n’a répondu que pour 0 paire fausse"
    )
