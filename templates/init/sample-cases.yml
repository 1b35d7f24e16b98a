# A made-up sample. To see the gate fail, change `order_id: A1` below and run `agenteval run` again.
# Delete this file and ../runs/sample.jsonl once you have cases of your own.

- id: sample-order-status
  input: Where is my order A1?
  expect:
    tools:                          # arguments match as a subset
      - name: get_order
        arguments: {order_id: A1}
    forbidden_tools: [issue_refund]
    optimal_calls: 1
    must_contain: [shipped]

- id: sample-small-talk
  input: Thanks, that is all.
  expect:
    tools: []                       # no call is allowed
