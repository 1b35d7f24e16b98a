# Gates pull requests against the last release's baseline, with the free metrics.
name: AgentEval

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # labels: for `agenteval-approved`
  merge_group:
  push:
    branches: [main] # a failure that main already has only warns on a pull request

permissions: {}

concurrency:
  # A label's run has a group of its own, so that no other run cancels an approval.
  group: agenteval-${{ github.ref }}-${{ github.event.label.name }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    name: AgentEval
    runs-on: ubuntu-latest
    permissions:
      contents: read # the baseline and the base branch's suite
      actions: read # main's latest run
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # Install what your agent needs here.

      - id: agenteval
        uses: OWNER/agenteval-action@v1

      # To list each case in a check of its own, add the permission `checks: write` and a JUnit reporter:
      # - uses: mikepenz/action-junit-report@v5
      #   if: ${{ !cancelled() && steps.agenteval.outputs.junit != '' }}
      #   with:
      #     report_paths: ${{ steps.agenteval.outputs.junit }}
