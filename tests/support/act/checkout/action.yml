name: Stand-in for actions/checkout
description: Copies the test's repository as it is. act does that itself unless the step names a ref.
inputs:
  path: {description: A folder, default: .}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
      run: cp -R "$STAND_IN_REPOSITORY/." "$FOLDER"
