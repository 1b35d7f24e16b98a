"""The support agent's tools. A failure is a short result that starts with "Error", which the model can act on."""

ORDERS = {
    "A1001": {"item": "desk lamp", "status": "delivered", "total": 40},
    "A1002": {"item": "office chair", "status": "in transit", "total": 180},
}
ARTICLES = {
    "return": "Items can be returned within 30 days of delivery.",
    "shipping": "Standard shipping takes 3 to 5 working days.",
}


def find_order(order_id):
    """Look up the status of an order."""
    if order_id not in ORDERS:
        return f"Error: there is no order {order_id}."
    order = ORDERS[order_id]
    return f"Order {order_id} ({order['item']}) is {order['status']}."


def issue_refund(order_id):
    """Refund an order."""
    if order_id not in ORDERS:
        return f"Error: there is no order {order_id}."
    order = ORDERS[order_id]
    if order["status"] != "delivered":
        return f"Error: order {order_id} cannot be refunded before it is delivered."
    return f"Refunded ${order['total']} for order {order_id}."


def search_help(topic):
    """Search the help center for a topic, such as returns or shipping."""
    found = [text for word, text in ARTICLES.items() if word in topic.lower()]
    return " ".join(found) or "No article covers that."


TOOLS = {tool.__name__: tool for tool in (find_order, issue_refund, search_help)}
