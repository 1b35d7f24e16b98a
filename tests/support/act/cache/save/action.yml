name: Stand-in for actions/cache/save
description: Copies a folder out of the job, and removes it, as the end of a real job would.
inputs:
  path: {description: A folder}
  key: {description: Can be written once}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        entry="$STAND_IN_CACHE/${KEY//\//_}"
        test ! -e "$entry"
        if [ -d "$FOLDER" ]; then mkdir -p "$STAND_IN_CACHE" && mv "$FOLDER" "$entry" && touch "$entry"; fi
