import shop
from agents import Agent, Runner, function_tool

agent = Agent(name="Shop", instructions=shop.PROMPT, model="gpt-4.1", tools=[function_tool(shop.find_order)])


async def answer(input):
    if not input["stream"]:
        return (await Runner.run(agent, input["question"])).final_output
    result = Runner.run_streamed(agent, input["question"])
    async for _ in result.stream_events():
        pass
    return result.final_output
