# After the judge or a rubric has changed: scores a released agent under the default branch's judge, and replaces that
# release's baseline. An immutable release keeps its asset, and later runs use this run's artifact in its place.
name: AgentEval re-baseline

on:
  workflow_dispatch:
    inputs:
      tag:
        description: The tag of the release that holds the baseline
        required: true

permissions: {}

concurrency:
  group: agenteval-rebaseline

jobs:
  rebaseline:
    name: Score the release again
    runs-on: ubuntu-latest
    permissions:
      contents: write # the release's baseline
      actions: read # a baseline that is kept as an artifact
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: refs/tags/${{ inputs.tag }}
          persist-credentials: false

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: .agenteval-today
          persist-credentials: false

      # Install what your agent needs here.

      - uses: OWNER/agenteval-action@v1
        with:
          publish-baseline: ${{ inputs.tag }}
          judge-from: .agenteval-today/agenteval.yml
          trials: 10
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # whichever keys the agent and the judge need
