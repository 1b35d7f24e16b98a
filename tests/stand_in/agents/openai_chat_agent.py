import json

import shop
from openai import OpenAI

client = OpenAI()
TOOL = {"name": "find_order", "description": shop.DESCRIPTION, "parameters": shop.PARAMETERS}


def ask(messages, stream):
    request = {"model": "gpt-4.1", "messages": messages, "tools": [{"type": "function", "function": TOOL}]}
    if not stream:
        return client.chat.completions.create(**request).choices[0].message
    with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as events:
        return events.get_final_completion().choices[0].message


def answer(input):
    messages = [{"role": "system", "content": shop.PROMPT}, {"role": "user", "content": input["question"]}]
    while (message := ask(messages, input["stream"])).tool_calls:
        messages.append(message)
        for call in message.tool_calls:
            result = shop.find_order(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return message.content
