"""A very small suite on recorded runs, for tests that are about GitHub and not about scoring."""

import json

SUITE = """\
name: shop
runs: runs.jsonl
cases:
  - id: refund
    input: Refund order 7
    expect:
      tools: [{name: refund, arguments: {order: 7}}]
  - id: status
    input: Where is order 7?
    expect:
      tools: [status]
  - id: steady
    input: Show the opening hours
    expect:
      tools: [hours]
      optimal_calls: 5
"""
ASSET = "agenteval-baseline-shop.json"


def runs(order=7, status="status", lookups=5):
    """`lookups=6` drops one score to 83, which is over its floor: only a baseline shows it."""
    calls = {
        "refund": [{"name": "refund", "arguments": {"order": order}}],
        "status": [{"name": status, "arguments": {}}],
        "steady": [{"name": "hours", "arguments": {"day": day}} for day in range(lookups)],
    }
    lines = [json.dumps({"case": case, "output": "Done.", "tool_calls": made}) + "\n" for case, made in calls.items()]
    return {"runs.jsonl": "".join(lines)}


def without_case(suite, case_id):
    head, *cases = suite.split("  - id: ")
    return "  - id: ".join([head, *(case for case in cases if not case.startswith(f"{case_id}\n"))])


FILES = {"agenteval.yml": SUITE, **runs()}
