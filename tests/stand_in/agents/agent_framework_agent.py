import shop
from agent_framework import Agent
from agent_framework.openai import OpenAIChatClient

agent = Agent(client=OpenAIChatClient(model="gpt-4.1"), instructions=shop.PROMPT, tools=[shop.find_order])


async def answer(input):
    if not input["stream"]:
        return (await agent.run(input["question"])).text
    updates = agent.run(input["question"], stream=True)
    async for _ in updates:
        pass
    return (await updates.get_final_response()).text
