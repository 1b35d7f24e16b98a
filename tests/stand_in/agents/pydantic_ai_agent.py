import shop
from pydantic_ai import Agent, ModelRetry

agent = Agent("openai:gpt-4.1", instructions=shop.PROMPT)


@agent.tool_plain
def find_order(order_id: str) -> str:
    """Look up an order."""
    try:
        return shop.find_order(order_id)
    except LookupError as error:
        raise ModelRetry(str(error)) from error


async def answer(input):
    if not input["stream"]:
        return (await agent.run(input["question"])).output
    async with agent.run_stream(input["question"]) as result:
        return await result.get_output()
