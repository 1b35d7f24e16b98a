"""The one issue that stays open while the nightly run fails."""

from agenteval_action.action.job import Job, Outcome
from agenteval_action.github.client import Client
from agenteval_action.github.posts import Author

WRITE = "issues: write"


def track(client: Client, author: Author, job: Job, outcome: Outcome) -> str:
    """Open, update or close the issue, and say what was done."""
    if outcome.verdict not in ("pass", "fail") or outcome.fluke:
        return "The run neither confirms a failure nor clears one, so the tracking issue is left as it is."
    marker = f"<!-- agenteval-{job.role}:{job.key} -->"
    body = f"{marker}\n{outcome.body}"
    what = "the sample of production traces" if job.role == "sample" else "the nightly run"

    def look_then_write() -> str:
        listed = client.pages("issues", needs=WRITE, state="open", creator=author.login)
        issue = author.find((each for each in listed if "pull_request" not in each), marker)
        if issue and outcome.verdict == "pass":
            closed = {"state": "closed", "state_reason": "completed"}
            client.send("PATCH", f"issues/{issue['number']}", needs=WRITE, body=body, **closed)
            return f"Closed the tracking issue, #{issue['number']}."
        if issue:
            client.send("PATCH", f"issues/{issue['number']}", needs=WRITE, body=body)
            return f"Updated the tracking issue, #{issue['number']}."
        if outcome.verdict == "pass":
            return "No tracking issue is open."
        opened = client.send("POST", "issues", needs=WRITE, title=f"AgentEval: {what} of {job.key} fails", body=body)
        return f"Opened the tracking issue, #{opened['number']}."

    return client.converge(look_then_write)
