"""One of the places where trials run side by side: a copy of the agent, and its lane."""

import os
import time

from agenteval_action.agents.conversation import Conversation
from agenteval_action.agents.driver import AgentFailure, Driver, Request, Watch
from agenteval_action.agents.lane import Lane
from agenteval_action.agents.replies import Answer, read_reply
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run, as_text


class Slot:
    def __init__(self, driver: Driver, lane: Lane | None, timeout: float, masker: Masker) -> None:
        self.driver = driver
        self._lane = lane
        self._timeout = timeout
        self._masker = masker

    def play(self, case: Case, trial: int, watch: Watch) -> Run:
        """One trial, with all its turns. Only CannotStart is raised; other failures are the run's error."""
        self.driver.start(watch)
        watch.allow(self._timeout, f"the agent timed out after {self._timeout:g} s (`agent.timeout`)")
        if self._lane is None:
            return self._converse(case, trial, watch)
        self._lane.begin(case, trial, lambda: watch.stop("the stand-in model stopped the agent"))
        return self._lane.finish(self._converse(case, trial, watch))

    def _converse(self, case: Case, trial: int, watch: Watch) -> Run:
        conversation, name = Conversation(blank_run(case, trial)), os.urandom(16).hex()
        for number, said in enumerate(case.turns or [case.input], 1):
            request = Request(case.id, trial, said, conversation.history, name, bool(case.turns))
            began = time.perf_counter()
            answer, answered = self._ask(request, watch)
            conversation.add(as_text(said), answer, round(1000 * (answered - began), 3))
            if conversation.run.error:
                if case.turns:
                    conversation.run.error = f"turn {number} of {len(case.turns)}: {conversation.run.error}"
                break
        return conversation.run

    def _ask(self, request: Request, watch: Watch) -> tuple[Answer, float]:
        """The answer and when it came."""
        try:
            watch.check()
            reply = self.driver.ask(request, watch)
            answered = time.perf_counter()
            answer = read_reply(reply.text, reply.returned)
            if answer is None and self._lane is None:
                raise AgentFailure("the agent's reply was empty", reply.log)
        except AgentFailure as failure:
            return Answer(Run(error=failure.describe(self._masker))), time.perf_counter()
        answer = answer or Answer(Run())
        if answer.run.error:
            answer.run.error = self._masker.excerpt(answer.run.error)
        return answer, answered


def blank_run(case: Case, trial: int) -> Run:
    return Run(case=case.id, trial=trial, input=as_text(case.turns[0] if case.turns else case.input))
