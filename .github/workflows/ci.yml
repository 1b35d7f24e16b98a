name: CI

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ci-${{ github.ref }}-${{ github.event.label.name }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  everything:
    name: Lint and all tests
    runs-on: ubuntu-latest
    permissions:
      contents: read # the checkout
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Allow the network namespace that act runs in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  platforms:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.13"]
    permissions:
      contents: read # the checkout and the baseline
      actions: read # main's latest run
      pull-requests: write # the comment
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}

      # First, so that the action is seen to need nothing installed.
      - name: Gate the example with this commit's action
        uses: ./ # zizmor: ignore[self-repository] (actionlint does not know the newer form)
        with:
          suite: examples/support/agenteval.yml
          name: support-${{ matrix.os }}-${{ matrix.python }}
          baseline: branch
          comment: on-change

      - run: python -m pip install --requirement requirements/dev.txt --editable .
      - run: python -m pytest -q -n auto -m "not (act or sdk or browser or install or faults or live)"
