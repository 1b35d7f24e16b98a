from itertools import groupby, permutations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from agenteval_action.matching.arguments import matches
from agenteval_action.matching.assignment import best_assignment, mask_of
from agenteval_action.matching.calls import pair_calls
from agenteval_action.matching.columns import Column
from agenteval_action.matching.order import made_in_order
from agenteval_action.metrics import FREE_METRICS
from agenteval_action.metrics.base import Subject
from agenteval_action.model.case import Case, Expect, ExpectedCall
from agenteval_action.model.run import Run, ToolCall
from agenteval_action.model.tools import Toolset

NAMES = st.sampled_from("ab")
ARGUMENTS = st.dictionaries(st.sampled_from("xyz"), st.integers(0, 1))
EXPECTED = st.lists(st.builds(ExpectedCall, NAMES, ARGUMENTS, st.booleans()), max_size=5)
CALLS = st.lists(st.builds(ToolCall, NAMES, ARGUMENTS, success=st.booleans()), max_size=5)


@settings(max_examples=300)
@given(st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(st.integers(0, 6), min_size=n, max_size=n), max_size=5)))
def test_the_assignment_is_the_best_there_is(weights):
    rows = [{weight: mask_of(w == weight for w in row) for weight in row if weight} for row in weights]
    chosen = best_assignment(rows)
    padded = [row + [0] * 5 for row in weights]
    best = max(sum(map(list.__getitem__, padded, columns)) for columns in permutations(range(5), len(weights)))
    assert len(set(chosen.values())) == len(chosen)
    assert sum(weights[row][column] for row, column in chosen.items()) == best


@settings(max_examples=300)
@given(EXPECTED, CALLS, st.randoms())
def test_scores_do_not_depend_on_how_either_list_is_written(expected, calls, random):
    def scores(expected, calls):
        subject = Subject(Case("a", expect=Expect(tools=expected)), Run(tool_calls=calls), Toolset(["a"]))
        names = ("code_tool_selection", "code_tool_arguments", "code_tool_success", "code_side_effects")
        return [FREE_METRICS[name].score(subject).value for name in names]

    assert scores(expected, calls) == scores(random.sample(expected, len(expected)), random.sample(calls, len(calls)))


@settings(max_examples=300)
@given(st.text("abc", max_size=6), st.lists(st.text("abc", min_size=1, max_size=3), max_size=3))
def test_order_is_the_best_over_every_arrangement_of_each_turn(expected, turns):
    def common(a, b):
        if not a or not b:
            return 0
        return 1 + common(a[1:], b[1:]) if a[0] == b[0] else max(common(a[1:], b), common(a, b[1:]))

    calls = [ToolCall(name, turn=number) for number, turn in enumerate(turns) for name in turn]
    arrangements = product(*(set(permutations(c.name for c in turn)) for _, turn in groupby(calls, lambda c: c.turn)))
    best = max(common(expected, sum(arrangement, ())) for arrangement in arrangements)
    assert len(made_in_order(pair_calls([ExpectedCall(name) for name in expected], calls), calls)) == best


def nested(leaves):
    return st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=4)


SCALARS = st.sampled_from([1, 1.0, True, "1", None])
MATCHERS = st.sampled_from([{"$absent": True}, {"$any": True}, {"$exact": {"a": 1}}, {"$one_of": [True, "1"]}])


@settings(max_examples=300)
@given(st.lists(nested(SCALARS | MATCHERS), max_size=4), st.lists(nested(SCALARS), max_size=5))
def test_many_calls_at_once_match_as_each_would_alone(expectations, values):
    column = Column(values)
    for expected in expectations:
        assert column.matching(expected) == mask_of(matches(expected, value) for value in values)
