name: Stand-in for an action that the tests do without
description: Does nothing.
runs:
  using: composite
  steps:
    - shell: bash
      run: "true"
