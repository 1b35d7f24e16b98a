import { json } from "node:stream/consumers";
import OpenAI from "openai";

const { input } = await json(process.stdin);

const findOrder = {
  name: "find_order",
  description: "Look up an order.",
  parameters: { type: "object", properties: { order_id: { type: "string" } }, required: ["order_id"] },
  parse: JSON.parse,
  function: ({ order_id }) => (order_id === "A1" ? "shipped" : "unknown"),
};

const runner = new OpenAI().chat.completions.runTools({
  model: "gpt-4.1",
  messages: [
    { role: "system", content: "You answer questions about orders." },
    { role: "user", content: input.question },
  ],
  tools: [{ type: "function", function: findOrder }],
  ...(input.stream && { stream: true, stream_options: { include_usage: true } }),
});
console.log(await runner.finalContent());
