name: Stand-in for actions/cache/restore
description: Copies back the newest folder whose key has the prefix.
inputs:
  path: {description: A folder}
  key: {description: Never matches, since it is new}
  restore-keys: {description: One prefix}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        PREFIX: ${{ inputs.restore-keys }}
      run: |
        newest=$(ls -dt "$STAND_IN_CACHE/${PREFIX//\//_}"* 2>/dev/null | head -n 1 || true)
        if [ -n "$newest" ]; then cp -r "$newest" "$FOLDER"; fi
