"""What the sample agents share. Each is `answer({"question", "stream"})` and knows nothing of the stand-in."""

PROMPT = "You answer questions about orders."
DESCRIPTION = "Look up an order."
PARAMETERS = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}


def find_order(order_id: str) -> str:
    """Look up an order."""
    if order_id != "A1":
        raise LookupError("no such order")
    return "shipped"
