name: AgentEval
description: Gate pull requests and releases on how a tool-using AI agent behaves, case by case, against a baseline.
branding:
  icon: check-circle
  color: green

inputs:
  suite:
    description: The suite file.
    default: agenteval.yml
  runs:
    description: Recorded runs to score in place of the suite's agent or runs. One path or glob a line.
    default: ""
  llm:
    description: "Whether the judge runs: true, false, or auto, which is on schedules, manual runs and releases."
    default: auto
  baseline:
    description: "What to compare with: release, branch, none, or the path of a file."
    default: release
  tag-pattern:
    description: A glob for the tags of the releases that hold this suite's baseline, such as support-v*.
    default: ""
  publish-baseline:
    description: A release's tag. On a pass, the baseline is attached to that release, draft or published.
    default: ""
  judge-from:
    description: Another suite file whose judge is used, to score an old release under today's judge.
    default: ""
  trials:
    description: Runs of the agent for each case.
    default: ""
  shard:
    description: I/N runs one part of the suite. `merge`, in a later job, joins the parts and gives the verdict.
    default: ""
  sample:
    description: The share of production traces to score, such as 0.05. The previous sample is the baseline.
    default: ""
  name:
    description: Replaces the suite's name, which keeps apart the jobs of a matrix that run one suite.
    default: ""
  comment:
    description: "When to comment on a pull request: always, on-change or never."
    default: always
  template:
    description: A Jinja template for the comment and the job summary.
    default: ""
  fail-on-violation:
    description: Whether a verdict other than pass fails the step.
    default: "true"
  upload-artifact:
    description: Whether the reports are uploaded as an artifact.
    default: "true"
  github-token:
    description: The token for GitHub's API. The agent never gets it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail or inconclusive. Empty after an error.
    value: ${{ steps.evaluate.outputs.verdict }}
  violations:
    description: The number of violations.
    value: ${{ steps.evaluate.outputs.violations }}
  results:
    description: The path of results.json.
    value: ${{ steps.evaluate.outputs.results }}
  junit:
    description: The path of junit.xml.
    value: ${{ steps.evaluate.outputs.junit }}
  report:
    description: The path of report.html.
    value: ${{ steps.evaluate.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install
      id: install
      shell: bash
      run: |
        for python in python python3 /usr/bin/python3; do
          if "$python" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            exec "$python" -I "$GITHUB_ACTION_PATH/agenteval_action/action/install.py" action.txt
          fi
        done
        echo "::error title=AgentEval::The runner has no Python 3.10 or newer. Add actions/setup-python before this step."
        exit 2

    - name: Fetch the baseline
      id: prepare
      shell: bash
      env:
        AGENTEVAL_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        AGENTEVAL_ACTION_TOKEN: ${{ inputs.github-token }}
        AGENTEVAL_ACTION_IS_WORKFLOW_TOKEN: ${{ inputs.github-token == github.token }}
        AGENTEVAL_ACTION_SUITE: ${{ inputs.suite }}
        AGENTEVAL_ACTION_RUNS: ${{ inputs.runs }}
        AGENTEVAL_ACTION_LLM: ${{ inputs.llm }}
        AGENTEVAL_ACTION_BASELINE: ${{ inputs.baseline }}
        AGENTEVAL_ACTION_TAG_PATTERN: ${{ inputs.tag-pattern }}
        AGENTEVAL_ACTION_PUBLISH_BASELINE: ${{ inputs.publish-baseline }}
        AGENTEVAL_ACTION_JUDGE_FROM: ${{ inputs.judge-from }}
        AGENTEVAL_ACTION_TRIALS: ${{ inputs.trials }}
        AGENTEVAL_ACTION_SHARD: ${{ inputs.shard }}
        AGENTEVAL_ACTION_SAMPLE: ${{ inputs.sample }}
        AGENTEVAL_ACTION_NAME: ${{ inputs.name }}
        AGENTEVAL_ACTION_COMMENT: ${{ inputs.comment }}
        AGENTEVAL_ACTION_TEMPLATE: ${{ inputs.template }}
        AGENTEVAL_ACTION_FAIL_ON_VIOLATION: ${{ inputs.fail-on-violation }}
        AGENTEVAL_ACTION_UPLOAD_ARTIFACT: ${{ inputs.upload-artifact }}
      run: exec "$AGENTEVAL_ACTION_PYTHON" -I -m agenteval_action.action prepare

    - name: Install the judge
      id: judge
      if: steps.prepare.outputs.judged == 'true'
      shell: bash
      env:
        AGENTEVAL_ACTION_PYTHON: ${{ steps.install.outputs.python }}
      run: exec "$AGENTEVAL_ACTION_PYTHON" -I "$GITHUB_ACTION_PATH/agenteval_action/action/install.py" llm.txt

    - name: Restore the judge's cache
      if: steps.prepare.outputs.judged == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.cache-path }}
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}

    # The only step that runs the caller's code, and so one that is not given the token. GitHub's runner hands a
    # composite step no inputs, but act does, and a child can read its parent's environment: hence `exec env -u`.
    - name: Evaluate
      id: evaluate
      if: steps.prepare.outputs.folder != ''
      shell: bash
      env:
        AGENTEVAL_ACTION_PYTHON: ${{ steps.judge.outputs.python || steps.install.outputs.python }}
        AGENTEVAL_ACTION_FOLDER: ${{ steps.prepare.outputs.folder }}
      run: >-
        exec env -u INPUT_GITHUB-TOKEN -u INPUT_GITHUB_TOKEN
        "$AGENTEVAL_ACTION_PYTHON" -I -m agenteval_action.action evaluate

    - name: Save the judge's cache
      if: ${{ !cancelled() && steps.prepare.outputs.judged == 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.cache-path }}
        key: ${{ steps.prepare.outputs.cache-key }}

    - name: Upload the reports
      id: upload
      if: always() && steps.evaluate.outputs.artifact != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.evaluate.outputs.artifact }}
        path: ${{ steps.evaluate.outputs.reports }}
        overwrite: true

    - name: Deliver the verdict
      if: steps.prepare.outputs.folder != ''
      shell: bash
      env:
        AGENTEVAL_ACTION_PYTHON: ${{ steps.install.outputs.python }}
        AGENTEVAL_ACTION_FOLDER: ${{ steps.prepare.outputs.folder }}
        AGENTEVAL_ACTION_TOKEN: ${{ inputs.github-token }}
        AGENTEVAL_ACTION_UPLOAD: ${{ steps.upload.outcome }}
      run: exec "$AGENTEVAL_ACTION_PYTHON" -I -m agenteval_action.action deliver
