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
      GH_REPO: ${{ github.repository }}
    steps:
      - name: Publish the release
        run: gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
      - name: Move the major tag
        run: |
          major=${GITHUB_REF_NAME%%.*}
          commit=$(gh api "repos/$GH_REPO/commits/tags/$GITHUB_REF_NAME" --jq .sha)
          if gh api --silent "repos/$GH_REPO/git/ref/tags/$major" 2>/dev/null; then
            gh api --silent --method PATCH "repos/$GH_REPO/git/refs/tags/$major" -f "sha=$commit" -F force=true
          else
            gh api --silent "repos/$GH_REPO/git/refs" -f "ref=refs/tags/$major" -f "sha=$commit"
          fi
