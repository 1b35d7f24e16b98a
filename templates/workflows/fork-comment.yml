# Posts the comment on pull requests from forks and from Dependabot, whose own token cannot.
name: AgentEval comment

on:
  # No code of the pull request runs here. Its results are read as data, and rendered with this branch's template.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [AgentEval] # the name in pr.yml
    types: [completed]

permissions: {}

concurrency:
  group: agenteval-comment-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    name: Post the comment
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      (github.event.workflow_run.head_repository.full_name != github.repository ||
      startsWith(github.event.workflow_run.head_branch, 'dependabot/'))
    runs-on: ubuntu-latest
    permissions:
      actions: read # that run's results
      pull-requests: write # the comment
    steps:
      # With a `template`, check out the default branch first, and add the permission `contents: read`.
      - uses: OWNER/agenteval-action@v1
