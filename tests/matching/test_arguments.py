import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.matching.arguments import matches, mismatches

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | st.text("ab", max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("xyz", max_size=1), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("expected", "good", "bad"),
    [
        (1, [1, 1.0], [True, "1", None, [1]]),
        (True, [True], [1, 1.0, "true"]),
        (None, [None], [0, False, ""]),
        ({"a": {"b": 1}}, [{"a": {"b": 1, "c": 2}, "d": 3}], [{"a": {}}, {"a": {"b": True}}, {"a": [1]}]),
        ([1, {"a": 1}], [[1, {"a": 1, "b": 2}]], [[{"a": 1}, 1], [1], [1, {"a": 1}, 2]]),
        ({"a": {"$any": True}}, [{"a": None}, {"a": []}], [{}]),
        ({"a": {"$absent": True}}, [{}], [{"a": None}]),
        ({"$regex": r"^A-\d+$"}, ["A-12"], ["a-12", "A-", 12]),
        ({"$contains": "ell"}, ["hello", ["ell", 1]], ["HELLO", ["hello"], 3]),
        ({"$contains": {"id": 1}}, [[{"id": 2}, {"id": 1, "n": 0}]], [[{"id": 2}], {"id": 1}]),
        ({"$icase": "Straße"}, ["STRASSE"], ["strasse 1", None]),
        ({"$one_of": [1, {"$regex": "^x"}]}, [1.0, "xy"], [True, "yx"]),
        ({"$range": [1, 5]}, [1, 5.0], [0.99, 6, True, "3"]),
        ({"$range": [None, 5]}, [-1e9], [5.1]),
        ({"$unordered": [{"$any": True}, 1, 1]}, [[1, 1, 2], [1, 2, 1]], [[1, 2, 2], [1, 1], [1, 1, 1, 1]]),
        ({"$exact": {"a": {"b": 1}}}, [{"a": {"b": 1.0}}], [{"a": {"b": 1, "c": 1}}, {"a": {"b": 1}, "c": 1}]),
        ({"$exact": {"$gt": 5}}, [{"$gt": 5}], [6]),
    ],
)
def test_what_matches(expected, good, bad):
    assert [matches(expected, value) for value in good + bad] == [True] * len(good) + [False] * len(bad)


@given(VALUES, VALUES)
def test_a_mismatch_is_explained_exactly_when_there_is_one(expected, actual):
    assert matches(expected, expected) and matches({"$exact": expected}, expected)
    assert matches(expected, actual) == (not list(mismatches(expected, actual)))


@given(st.lists(VALUES, max_size=4), st.randoms())
def test_unordered_takes_every_order(items, random):
    assert matches({"$unordered": items}, random.sample(items, len(items)))


def test_a_mismatch_names_the_innermost_place():
    found = mismatches({"legs": [{"to": "Rome"}, {"to": "Oslo"}]}, {"legs": [{"to": "Rome"}, {"to": "Bern"}]})
    assert list(found) == [(("legs", 1, "to"), "Oslo", "Bern")]
