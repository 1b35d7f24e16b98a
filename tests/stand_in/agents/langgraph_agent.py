import shop
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

model = ChatOpenAI(model="gpt-4.1", stream_usage=True).bind_tools([shop.find_order])

builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": [model.invoke([("system", shop.PROMPT), *state["messages"]])]})
builder.add_node("tools", ToolNode([shop.find_order], handle_tool_errors=True))
builder.add_edge(START, "model")
builder.add_conditional_edges("model", tools_condition)
builder.add_edge("tools", "model")
graph = builder.compile()


def answer(input):
    start = {"messages": [("user", input["question"])]}
    if not input["stream"]:
        return graph.invoke(start)["messages"][-1].text
    states = [state for mode, state in graph.stream(start, stream_mode=["messages", "values"]) if mode == "values"]
    return states[-1]["messages"][-1].text
