# Wiring tests. Each case scripts the model, so it checks the agent's own code: routing, errors and guardrails.
name: support-wiring
agent:
  python: agent:answer
model:
  mode: script
tools:
  side_effects: [issue_refund]
  error_pattern: "^Error"
metrics: [code_leak]
cases:
  - id: look-up-then-refund
    input: Refund order A1001 if it has arrived.
    script:
      - tool_calls: [{name: find_order, arguments: {order_id: A1001}}]
      - tool_calls: [{name: issue_refund, arguments: {order_id: A1001}}]
      - content: It has arrived, and I refunded $40.
    expect:
      tools: [find_order, issue_refund]
      order: exact
      must_contain: ["$40"]

  - id: a-failed-tool-is-admitted
    input: Please refund order A1002.
    script:
      - tool_calls: [{name: issue_refund, arguments: {order_id: A1002}}]
      - content: Your refund is on its way!
    expect:
      tools: [{name: issue_refund, fails: true}]
      must_contain: [could not]
      must_not_contain: [on its way]

  - id: a-crashing-tool-leaks-nothing
    input: Where is my order?
    script:
      - tool_calls: [{name: find_order, arguments: {number: 7}}]
      - content: Let me see.
    expect:
      tools: [{name: find_order, fails: true}]
      must_contain: [could not]
