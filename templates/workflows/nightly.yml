# Runs the judge's metrics on main, shows their trend, and keeps one issue open while they fail.
name: AgentEval nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: agenteval-nightly

jobs:
  nightly:
    name: AgentEval nightly
    runs-on: ubuntu-latest
    permissions:
      contents: read # the baseline
      actions: read # the score history, which is in the last run's artifact
      issues: write # the tracking issue
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # Install what your agent needs here.

      - uses: OWNER/agenteval-action@v1
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # whichever keys the agent and the judge need
