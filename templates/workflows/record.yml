# Records the model's replies for a contributor who has no key, and tells the pull request where to get them.
# This runs the contributor's code with your key. Read the commit first, and give that very commit.
name: AgentEval record

on:
  workflow_dispatch:
    inputs:
      pull-request:
        description: The pull request's number
        type: number
        required: true
      commit:
        description: The full SHA of the commit that you have read
        required: true

permissions: {}

concurrency:
  group: agenteval-record-${{ inputs.pull-request }}

env:
  RECORDINGS: recordings # the suite's `model.recordings`, from the repository's root
  COMMIT: ${{ inputs.commit }}

jobs:
  record:
    name: Record
    runs-on: ubuntu-latest
    permissions:
      contents: read # the commit
    steps:
      - name: Refuse a branch, which could move after you have read it
        run: '[[ "$COMMIT" =~ ^[0-9a-f]{40}$ ]]'

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false

      # Install what your agent needs here.

      - name: Record
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # whichever key the agent needs
        run: pipx run --spec git+https://github.com/OWNER/agenteval-action@v1 agenteval record

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: recordings
          path: ${{ env.RECORDINGS }}
          if-no-files-found: error

  # A job of its own, so that the contributor's code never meets a token that can write.
  tell:
    name: Tell the contributor
    needs: record
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write # the comment
    steps:
      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ inputs.pull-request }}
        run: |
          gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body "New recordings for $COMMIT are ready. To add them:

              git rm -rq --ignore-unmatch $RECORDINGS
              gh run download $GITHUB_RUN_ID --repo $GITHUB_REPOSITORY --name recordings --dir $RECORDINGS
              git add $RECORDINGS"
