import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalregles
from support import MIXED, VALUES, gold, predictions, refusal, score, write

SAME = [{"a": "x"}], [{"a": "x"}]


def problems(text):
    return refusal(score, *SAME, write("r.toml", text))


def test_every_problem_comes_at_once_with_its_path_and_a_suggestion():
    message = problems("""
        [predictons]
        [fields."dc.title"]
        mode = "orderd"
        normalize = []
        [fields.b]
        normalise = [5, "txt", { use = "date", ordre = "DMY" }, { use = "phone", region = "XX" }]
        tolerance = 0.01
    """)
    for part in [
        'r.toml: predictons: unknown key. Did you mean "predictions"?',
        'fields."dc.title".mode: "orderd" is not one of',
        'fields."dc.title".normalize: unknown key. Did you mean "normalise"?',
        'fields.b.normalise[1]: unknown step "txt". Did you mean "text"?',
        'fields.b.normalise[2].ordre: date: unknown key. Did you mean "order"?',
        '"XX" is not a region',
        "For example: { absolute = 0.01 }",
    ]:
        assert part in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[fields\n", "line 1"),
        ('[fields.a]\nsplit = "\\d"', "single quotes"),
        ("[fields.a]\nsplit = “,”", "straight quotes"),
        ("[fields.a]\nweight = nan", "not a finite number"),
        ('extends = "r.toml"', "leads back"),
        ('extends = "other.toml"', "relative to this file"),
        ('[chains]\na = ["b"]\nb = ["a"]', "contains itself"),
        ('[chains]\ntext = ["case"]', "already has this name"),
        ("[fields.a]\nthreshold = 0.9", "needs a `similarity`"),
        ('[fields.a]\nsimilarity = "levenstein"', 'Did you mean "levenshtein"'),
        ('[fields.a]\naccept = [{ use = ["contains"] }]', "fields.a.accept[0].use"),
        ('[fields.a]\nwaive = ["blind"]', "needs a `reason`"),
        ("[fields.a.fields.b]\nweight = 0.5", "only a top-level field"),
        ('[fields.a]\nnormalise = [{ use = "replace", pattern = "(", by = "" }]', "re.sub"),
        ('[fields.a]\nnormalise = ["replace"]', "'pattern' is a required"),
        ('[fields.a]\nnormalise = [{ use = "date", formats = ["%d"] }]', "needs a year"),
        ('[fields.a]\nequal = [["a", "b"]]', 'fields.a.equal[0]: "a" and "b" differ'),
        ('[fields.a]\ndifferent = [["a", "A"]]', "are equal"),
        ('[gold]\nid_pattern = "("', "not a valid regex"),
        ('[gold]\nencoding = "klingon"', "unknown encoding"),
        ('[gold]\nformat = "xslx"', 'Did you mean "xlsx"'),
        ('[document]\nkeys = ["a", "aa"]', 'ever has "aa"'),
    ],
)
def test_bad_rules(text, cause):
    assert cause in problems(text)


RULE_KEYS = st.sampled_from(
    (
        "document fields types chains gold predictions policy a use normalise keys equal nulls "
        "schema id allow tolerance waive"
    ).split()
)


@given(
    st.dictionaries(
        RULE_KEYS,
        st.recursive(
            VALUES | RULE_KEYS,
            lambda inner: st.dictionaries(RULE_KEYS, inner, max_size=3) | st.lists(inner, max_size=2),
        ),
    )
)
def test_any_rules_load_or_are_refused(rules):
    try:
        assert score(*SAME, rules).total.total >= 1
    except evalregles.EvalreglesError as error:
        assert str(error)


def test_a_misspelt_key_stops_the_run():
    message = refusal(evalregles.evaluate, *MIXED, {"fields": {"actions": {"keys": ["responsible"]}}})
    assert "fields.actions.keys" in message and 'Did you mean "responsable"?' in message


def test_types_override_key_by_key_and_fields_inherit():
    rules = {
        "document": {"nulls": [""]},
        "fields": {"a": {"normalise": [], "mode": "ordered"}},
        "types": {"t": {"fields": {"a": {"mode": "set"}}}},
    }
    expected = {"a": [{"n": "x", "m": ""}, {"n": "y"}]}
    given = predictions({"a": [{"n": "y"}, {"n": "x"}]}, {"a": [{"n": "Y"}, {"n": "x"}]})
    assert [
        error.id for error in evalregles.evaluate(gold(expected, expected, type="t"), given, rules).errors
    ] == ["d2"]
    assert evalregles.evaluate(gold(expected, expected, type="u"), given, rules).total.correct == 0


def test_extends_keeps_each_files_own_folder():
    write("common/g.jsonl", gold({"a": "X", "b": "Y"}))
    write(
        "common/base.toml",
        '[gold]\npath = "g.jsonl"\n[document]\nnormalise = []\n[fields.elsewhere]\nunique = true',
    )
    write("regles/[v1]/p1.jsonl", predictions({"a": "x", "b": "y"}))
    write(
        "regles/[v1]/r.toml",
        'extends = "../../common/base.toml"\n[predictions]\npath = '
        '"p*.jsonl"\n[fields.a]\nnormalise = ["case"]',
    )
    report = evalregles.evaluate(rules="[v1]/r.toml")
    assert ([error.field for error in report.errors], report.warnings) == (["b"], [])


def test_packaged_examples_are_never_a_fallback():
    assert "init --example cv" in refusal(evalregles.evaluate, rules="cv.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rules_as_windows_saves_them(encoding):
    write("r.toml", '[fields."prix [€]"]\r\nnulls = ["néant", 2026-10-14]\r\n'.encode(encoding))
    assert (
        score(
            [{"prix [€]": None}] * 2, [{"prix [€]": "néant"}, {"prix [€]": "2026-10-14"}], "r.toml"
        ).total.correct
        == 2
    )


def test_warnings_name_the_key_that_mends_them():
    report = score(
        [{"vendor": 1, "total": 2}], [{"vendors": 1, "total": 2}], {"fields": {"totl": {"unique": True}}}
    )
    unused, absent, unscored = report.warnings
    assert 'Did you mean "total"?' in unused and "`rename`" in absent and "`extra" in unscored


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[policy]\nallow = ["text"]\n[fields.a]\nnormalise = ["date"]', 'not "date"'),
        ('[policy]\npackages = ["evalregles"]\n[fields.a]\nnormalise = ["team"]', "comes from team-steps"),
        ("[policy]\nrequire_reason = true\n[fields.a]\nunique = true", "requires a `reason` for `unique`"),
        ('extends = "strict.toml"\n[policy]\nallow = ["text", "date"]', "loosens"),
        ('extends = "strict.toml"\n[policy]\nrequire_reason = false', "loosens"),
        (
            'extends = "strict.toml"\n[chains]\nc = ["date"]\n[fields.a]\nnormalise = ["c"]\nreason = "r"',
            'not "date"',
        ),
    ],
)
def test_policy(text, cause, install_step):
    install_step("value")
    write("strict.toml", '[policy]\nallow = ["text"]\nrequire_reason = true')
    assert cause in problems(text)
    assert score(*SAME, "strict.toml").passed


@pytest.mark.parametrize(
    ("child", "cause"),
    [('[chains]\nc = ["word_order"]', "chains.c"), ('[fields.a]\nmode = "set"', "for `mode`")],
)
def test_a_reason_cannot_be_borrowed_from_an_extended_file(child, cause):
    base = (
        '[policy]\nrequire_reason = true\n[chains]\nc = ["case"]\n[fields.a]\nnormalise = '
        '["c"]\nmode = "ordered"\nreason = "r"'
    )
    assert cause in problems(f'extends = "{write("base.toml", base)}"\n{child}')


def test_keys_that_one_type_has_none_of():
    expected = [*gold({"f": {"a": 1}}, type="t"), {"id": "d2", "type": "u", "attendu": {"f": {"b": 1}}}]
    rules = {"fields": {"f": {"keys": ["a"]}}}
    assert "(u)" in refusal(evalregles.evaluate, expected, predictions({}, {"f": {"b": 9}}), rules)


def test_a_chain_or_a_plugin_keeps_a_name_that_a_bundled_step_also_has(install):
    sides = [{"a": "x"}], [{"a": "X"}]
    assert score(*sides, {"chains": {"url": ["case"]}, "document": {"normalise": ["url"]}}).total.correct == 1
    install("""
        @hookimpl
        def evalregles_normalisers():
            return [Normaliser("country", "A team's own", lambda: str.upper)]
    """)
    assert score(*sides, {"document": {"normalise": ["country"]}}).total.correct == 1
