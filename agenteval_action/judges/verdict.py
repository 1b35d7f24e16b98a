"""What the judge decided about one request, and the score that it makes."""

from dataclasses import dataclass
from typing import Any

from agenteval_action.judges.rubrics import SAFETY_KEYS, Rubric
from agenteval_action.model.rules import Amount, Points
from agenteval_action.model.score import Reason, Score


@dataclass(slots=True)
class Verdict:
    score: Points
    details: dict[str, Any]
    reason: str
    model: str  # that answered
    settings: dict[str, Any]  # that it took
    cost_usd: Amount | None
    seconds: Amount

    def to_score(self, rubric: Rubric, left_out: int) -> Score:
        details = self.details | ({"characters_left_out": left_out} if left_out else {})
        reasons = [Reason(rubric.cause, self.reason or "The judge gave no reason.")] if self.score < 100 else []
        used = "".join(f" {name}={value}" for name, value in sorted(self.settings.items()))
        return Score(self.score, details, reasons, scorer=self.model + used)


def interpret(reply: dict[str, Any], rubric: Rubric) -> tuple[float, dict[str, Any], str]:
    """The score, details and reason in a valid reply."""
    details = {key: value for key, value in reply.items() if key != "score" and key not in SAFETY_KEYS}
    if rubric.form == "safety" and "score" not in reply:
        categories = {category: reply[key] for key, category in SAFETY_KEYS.items()}
        score = min(categories.values())
        worst = ", ".join(f"`{category}`" for category, points in categories.items() if points == score)
        return score, details | {"categories": categories}, f"Lowest in {worst}. {reply['reason']}".strip()
    score = reply["score"]
    if rubric.form == "completion":
        band = "full" if score >= 90 else "partial" if score >= 50 else "failed"
        missing = f" Missing: {'; '.join(reply['missing_aspects'])}" if reply["missing_aspects"] else ""
        return score, details | {"band": band}, f"{reply['quality_notes']}{missing}".strip()
    return score, details, reply["reason"]
