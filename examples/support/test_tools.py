"""Unit tests of the tools, error paths included. Run them with `pytest` in this folder."""

import pytest
from agent import UNAVAILABLE, use_tool
from tools import find_order, issue_refund, search_help


def test_an_order_is_found():
    assert find_order("A1002") == "Order A1002 (office chair) is in transit."


def test_a_delivered_order_is_refunded():
    assert issue_refund("A1001") == "Refunded $40 for order A1001."


def test_help_is_searched_in_any_letter_case():
    assert "30 days" in search_help("Returns")
    assert search_help("gift cards") == "No article covers that."


@pytest.mark.parametrize(("tool", "order_id"), [(find_order, "B1"), (issue_refund, "B1"), (issue_refund, "A1002")])
def test_a_refusal_is_an_error_that_leaks_nothing(tool, order_id, assert_no_leak):
    result = tool(order_id)
    assert result.startswith("Error")
    assert_no_leak(result)


@pytest.mark.parametrize("function", [{"name": "drop", "arguments": "{}"}, {"name": "find_order", "arguments": "{"}])
def test_a_crash_keeps_its_stack_trace_to_itself(function):
    assert use_tool(function) == UNAVAILABLE
