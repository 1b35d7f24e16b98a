import json

from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.authoring.yaml_writer import comment, inline, list_item
from agenteval_action.files.yaml_text import parse_yaml

TRAPS = ["1e3", "-.5", "NO", "null", "~", "", " ", "012", "a: b", "a #b", "---", "? x", "*a", "a,b", "a:", "😀", "\x85"]
texts = st.sampled_from(TRAPS) | st.text() | st.text("a1:-#'\"\\\n\t ,[]{}&!|>%@`?=.e\ufeff\u2028", max_size=150)
keys = texts.filter(lambda key: key != "<<")
scalars = texts | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8)


@given(texts, values)
def test_what_is_written_reads_back_the_same(note, value):
    read = parse_yaml(comment(note) + list_item({"key": value}) + f"- key: {inline(value)}\n", "cases.yml").value
    assert json.dumps(read) == json.dumps([{"key": value}] * 2)
