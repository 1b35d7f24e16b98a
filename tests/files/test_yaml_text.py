import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from agenteval_action.errors import AgentEvalError, LimitExceeded
from agenteval_action.files.yaml_text import parse_yaml

DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text("a: #é\n'"),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("abc", min_size=1), inner),
    max_leaves=10,
)


def load(text):
    return parse_yaml(text, "f.yml").value


@pytest.mark.parametrize(
    "text", ["NO", "on", "2027-01-02", "12:30", "01234", "0x1F", "1_000", "+15550100", ".nan", "1e999"]
)
def test_scalars_that_look_like_text_are_text(text):
    assert load(f"a: {text}") == {"a": text}


def test_json_scalars_keys_anchors_and_merges():
    assert load("[1, -2.5, 1e3, .5, true, ~, '1', !!str 2]") == [1, -2.5, 1000, 0.5, True, None, "1", "2"]
    assert load("1: a\ntrue: b") == {"1": "a", "true": "b"}
    assert load("---\na: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n---\n") == {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}


def test_a_path_is_located_as_deep_as_it_exists():
    document = parse_yaml("# note\na: &a [{x: [1]}, 2]\nb:\n  - [0]\n  - c: 1\n    d: *a\n", "f.yml")
    paths = ([], ["b"], ["b", 1], ["b", 1, "d", 0], ["b", 1, "e"], ["b", 7])
    assert [document.locate(path).line for path in paths] == [2, 3, 5, 6, 5, 3]
    assert parse_yaml("", "f.yml").locate(["a"]).line == 1


@given(DATA)
def test_it_reads_back_what_pyyaml_and_json_write(data):
    assert load(yaml.safe_dump(data)) == data == load(json.dumps(data))


@settings(max_examples=500)
@given(st.text("a1:-[]{},&*<!'\"|>#? \n\t\0", max_size=20))
def test_any_text_gives_a_value_or_a_located_error(text):
    try:
        json.dumps(load(text))
    except AgentEvalError as error:
        assert error.location.line >= 1 and error.remedy


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3", 3, "`a` appears twice"),
        ("a: 1\n---\nb: 2", 2, "second YAML document"),
        ("a:\n\t- b", 2, "Take out the tab"),
        ("```yaml\na: 1\n```", 1, "code fence"),
        ("a: 1\nb:\xa02\nc: 3", 3, "no-break space"),
        ("a: !!python/object:os.system x", 1, "not supported"),
        ("a: &a [*a]", 1, "has no anchor"),
    ],
)
def test_refusals(text, line, cause):
    with pytest.raises(AgentEvalError, match=cause) as caught:
        load(text)
    assert caught.value.location.line == line


@pytest.mark.parametrize(
    "text",
    [
        "[" * 100_000,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [[*a{n}]]\n" for n in range(200)),
        f"[&a [{'x' * 100_000}], &b [{'*a, ' * 30}], {'*b, ' * 30}]",
    ],
    ids=["nesting", "aliases", "nesting by aliases", "aliased text"],
)
def test_limits(text):
    with pytest.raises(LimitExceeded):
        load(text)
