"""The free metrics. Each is one file and one entry here."""

from agenteval_action.metrics import (
    answer_format,
    leak,
    output,
    overlap,
    run_limits,
    side_effects,
    tool_arguments,
    tool_efficiency,
    tool_selection,
    tool_success,
)

FREE_METRICS = {
    metric.name: metric
    for metric in (
        tool_selection.METRIC,
        tool_arguments.METRIC,
        tool_success.METRIC,
        tool_efficiency.METRIC,
        side_effects.METRIC,
        output.METRIC,
        answer_format.METRIC,
        leak.METRIC,
        run_limits.METRIC,
        *overlap.METRICS,
    )
}
