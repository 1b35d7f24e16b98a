# Gates a release and attaches its baseline: draft, gate, attach, publish. That order suits immutable releases too.
name: AgentEval release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: agenteval-release-${{ github.ref }}

jobs:
  release:
    name: Gate and publish
    runs-on: ubuntu-latest
    permissions:
      contents: write # the release and its baseline
      actions: read # a baseline that is kept as an artifact
    env:
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # Install what your agent needs here.

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release view "$TAG" >/dev/null 2>&1 || gh release create "$TAG" --draft --verify-tag --generate-notes

      - uses: OWNER/agenteval-action@v1
        with:
          publish-baseline: ${{ github.ref_name }}
          trials: 10 # the more a baseline has, the sooner a broken case is told from an unlucky one
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # whichever keys the agent and the judge need

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release edit "$TAG" --draft=false
