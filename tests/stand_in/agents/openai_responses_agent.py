"""Leaves the history with the provider, through `previous_response_id`."""

import json

import shop
from openai import OpenAI

client = OpenAI()
TOOL = {"type": "function", "name": "find_order", "description": shop.DESCRIPTION, "parameters": shop.PARAMETERS}


def ask(stream, **request):
    request |= {"model": "gpt-4.1", "instructions": shop.PROMPT, "tools": [TOOL]}
    if not stream:
        return client.responses.create(**request)
    with client.responses.stream(**request) as events:
        return events.get_final_response()


def answer(input):
    response = ask(input["stream"], input=input["question"])
    while calls := [item for item in response.output if item.type == "function_call"]:
        outputs = {call.call_id: shop.find_order(**json.loads(call.arguments)) for call in calls}
        results = [{"type": "function_call_output", "call_id": key, "output": text} for key, text in outputs.items()]
        response = ask(input["stream"], input=results, previous_response_id=response.id)
    return response.output_text
