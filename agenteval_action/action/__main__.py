"""`python -m agenteval_action.action STAGE`. Each stage imports only what it uses."""

import os
import sys
import time
from collections.abc import Callable, MutableMapping
from typing import TYPE_CHECKING

from agenteval_action.action.inputs import PREFIX
from agenteval_action.action.runner import Runner
from agenteval_action.cli import prepare_process
from agenteval_action.errors import AgentEvalError
from agenteval_action.masking import Masker

if TYPE_CHECKING:
    from agenteval_action.action.event import Event
    from agenteval_action.github.client import Client


def main(stage: str, environ: MutableMapping[str, str], sleep: Callable[[float], None] = time.sleep) -> int:
    runner = Runner(environ)
    token = environ.pop(PREFIX + "TOKEN", "")  # no child process inherits it

    def connect(event: "Event") -> "Client":
        from agenteval_action.github.client import Client

        return Client(event.api_url, event.repository, token, sleep)

    try:
        if stage == "prepare":
            from agenteval_action.action.prepare import prepare

            return prepare(environ, runner, connect)
        if stage == "evaluate":
            from agenteval_action.action.evaluate import evaluate_job

            return evaluate_job(environ, runner)
        from agenteval_action.action.deliver import deliver

        return deliver(environ, connect)
    except AgentEvalError as error:
        runner.report_error(error, Masker.from_environment(environ, [token]))
        return 2


if __name__ == "__main__":
    prepare_process()
    sys.exit(main(sys.argv[1], os.environ))
