# On a tag such as v1.2.3: checks it, publishes the release, and moves the tag v1, which users' workflows name.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release

jobs:
  check:
    name: Check
    runs-on: ubuntu-latest
    permissions:
      contents: read # the checkout
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The tag must be the package's version
        run: grep -Fx "__version__ = \"${GITHUB_REF_NAME#v}\"" agenteval_action/version.py
      - run: make lint test

  publish:
    name: Publish
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write # the release and the major tag
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # for the tags
          persist-credentials: false
      - name: Publish the release
        run: |
          gh auth setup-git
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
      - name: Move the major tag, unless this patches an older version
        run: |
          major=${GITHUB_REF_NAME%%.*}
          highest=$(git tag --sort=version:refname | grep -Ex "$major\.[0-9]+\.[0-9]+" | tail -n 1)
          if [[ $GITHUB_REF_NAME == "$highest" ]]; then
            git push --force origin "refs/tags/$GITHUB_REF_NAME^{commit}:refs/tags/$major"
          fi
