"""The score history in a line of text."""

from typing import NamedTuple

from agenteval_action.model.figures import figure
from agenteval_action.model.results import TrendPoint

BREAK = "┃"
_BARS = "▁▂▃▄▅▆▇█"
_BARS_SHOWN, _SCORES_SHOWN = 30, 7


class TrendLine(NamedTuple):
    metric: str
    bars: str
    scores: str

    @property
    def has_break(self) -> bool:
        return BREAK in self.bars


def trend_lines(points: list[TrendPoint]) -> list[TrendLine]:
    """Oldest first. BREAK marks where the judge or the suite changed, so that the two sides do not compare."""
    lines = []
    for name in dict.fromkeys(name for point in reversed(points[-_BARS_SHOWN:]) for name in point.means):
        series = [(point.means[name], point.basis.get(name)) for point in points if name in point.means][-_BARS_SHOWN:]
        bars = scores = ""
        for index, (score, basis) in enumerate(series):
            broken = index > 0 and basis != series[index - 1][1]
            bars += BREAK * broken + _BARS[max(0, min(int(score / 100 * len(_BARS)), len(_BARS) - 1))]
            if index >= len(series) - _SCORES_SHOWN:
                scores += ((f" {BREAK} " if broken else " → ") if scores else "") + figure(score)
        lines.append(TrendLine(name, bars, scores))
    return lines
