import shop
from anthropic import Anthropic

client = Anthropic()
TOOL = {"name": "find_order", "description": shop.DESCRIPTION, "input_schema": shop.PARAMETERS}


def ask(messages, stream):
    request = {"model": "claude-test", "max_tokens": 500, "system": shop.PROMPT, "tools": [TOOL], "messages": messages}
    if not stream:
        return client.messages.create(**request)
    with client.messages.stream(**request) as events:
        return events.get_final_message()


def use(call):
    result = {"type": "tool_result", "tool_use_id": call.id}
    try:
        return result | {"content": shop.find_order(**call.input)}
    except LookupError as error:
        return result | {"content": str(error), "is_error": True}


def answer(input):
    messages = [{"role": "user", "content": input["question"]}]
    while (message := ask(messages, input["stream"])).stop_reason == "tool_use":
        results = [use(block) for block in message.content if block.type == "tool_use"]
        messages += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]
    return message.content[0].text
