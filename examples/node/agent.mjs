// A tool loop on the official SDK, as it is commonly written. It reads a prompt
// on standard input and prints the answer.
//
// It has a flaw that the sweep finds: it never asks whether a reply is whole. The
// SDK ends the iteration quietly when a stream is cut short, so half a sentence
// is printed as the answer. With --careful it looks at the finish reason.
import { text } from "node:stream/consumers";
import OpenAI from "openai";

const careful = process.argv.includes("--careful");
const client = new OpenAI(); // reads OPENAI_BASE_URL and OPENAI_API_KEY

const tools = [
  {
    type: "function",
    function: {
      name: "count_orders",
      description: "Count a customer's recent orders.",
      parameters: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
    },
  },
];

function runTool({ name, arguments: args }) {
  if (name !== "count_orders") throw new Error(`the model called an unknown tool: ${name}`);
  return { count: { "Ada Lovelace": 3 }[JSON.parse(args).name] ?? 0 };
}

async function ask(messages) {
  const stream = await client.chat.completions.create({ model: "gpt-4o", messages, tools, stream: true });
  const calls = [];
  let content = "";
  let finish;
  for await (const { choices: [choice] } of stream) {
    content += choice?.delta.content ?? "";
    finish ??= choice?.finish_reason;
    for (const { index, id, function: part } of choice?.delta.tool_calls ?? []) {
      calls[index] ??= { id, type: "function", function: { name: part.name, arguments: "" } };
      calls[index].function.arguments += part.arguments ?? "";
    }
  }
  if (careful && finish !== "tool_calls" && !(finish === "stop" && content)) {
    throw new Error(`the reply is not whole (finish reason: ${finish})`);
  }
  return { content, calls };
}

const messages = [{ role: "user", content: await text(process.stdin) }];
for (;;) {
  const { content, calls } = await ask(messages);
  if (calls.length === 0) {
    console.log(content);
    break;
  }
  messages.push({ role: "assistant", content, tool_calls: calls });
  for (const call of calls) {
    messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(runTool(call.function)) });
  }
}
