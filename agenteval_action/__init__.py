"""A CI gate for tool-using AI agents."""

# The command imports this file, so each name is loaded only when it is asked for. That goes for `typing` too.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agenteval_action.api import evaluate_suite, read_run, read_runs
    from agenteval_action.assertions.chain import should
    from agenteval_action.assertions.checks import assert_no_leak, check_policy, score_metric
    from agenteval_action.errors import AgentEvalError
    from agenteval_action.model.run import Message, Run, Tokens, ToolCall
    from agenteval_action.recorder import record_call, record_run, record_tool

__all__ = [
    "AgentEvalError", "Message", "Run", "Tokens", "ToolCall", "assert_no_leak", "check_policy", "evaluate_suite",
    "read_run", "read_runs", "record_call", "record_run", "record_tool", "score_metric", "should",
]  # fmt: skip

_MODULES = {
    "api": ("evaluate_suite", "read_run", "read_runs"),
    "assertions.chain": ("should",),
    "assertions.checks": ("assert_no_leak", "check_policy", "score_metric"),
    "errors": ("AgentEvalError",),
    "model.run": ("Message", "Run", "Tokens", "ToolCall"),
    "recorder": ("record_call", "record_run", "record_tool"),
}

if not TYPE_CHECKING:  # a type checker that saw it would accept any misspelt name

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
