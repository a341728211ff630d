// As much of the three providers' streaming APIs as it takes to call a tool.
//
// `read` gives the text and the images of the newest tool result in a request.
// `write` gives the events of a reply that makes `call`, or without one, ends the conversation.

const blocksOf = (content) => (typeof content === "string" ? [{ text: content }] : content);
const joinText = (blocks) => blocks.flatMap(({ text }) => text ?? []).join("\n");

export const anthropic = {
  path: /^\/v1\/messages(\?|$)/,
  read({ messages }) {
    const result = messages
      .flatMap(({ content }) => blocksOf(content))
      .findLast(({ type }) => type === "tool_result");
    const blocks = blocksOf(result.content);
    return { text: joinText(blocks), images: blocks.flatMap(({ source }) => source?.data ?? []) };
  },
  write(call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id: call.id, name: `mcp__sunaba__${call.name}`, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    const message = { id: `msg_${call?.id}`, role: "assistant", model: "mock", content: [], usage };
    return [
      { type: "message_start", message: { type: "message", ...message } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

/** `itemFor(call)` is the output item that makes a call. */
function responses(itemFor) {
  const content = [{ type: "output_text", text: "Done." }];
  return {
    path: /^\/v1\/responses$/,
    read({ input }) {
      const blocks = blocksOf(input.findLast(({ type }) => type?.endsWith("_call_output")).output);
      const images = blocks.flatMap(({ image_url }) => image_url?.split(",")[1] ?? []);
      return { text: joinText(blocks), images };
    },
    write: (call) => [
      { type: "response.created", response: { id: `resp_${call?.id}` } },
      {
        type: "response.output_item.done",
        item: call
          ? { call_id: call.id, ...itemFor(call) }
          : { type: "message", role: "assistant", content },
      },
      { type: "response.completed", response: { id: `resp_${call?.id}` } },
    ],
  };
}

export const openai = responses(({ name, args }) => ({
  type: "function_call",
  namespace: "mcp__sunaba",
  name,
  arguments: JSON.stringify(args),
}));

const scripts = responses(({ name, args }) => ({
  type: "custom_tool_call",
  name: "exec",
  input: `// @exec: {"yield_time_ms": 60000}
    const reply = await tools.mcp__sunaba__${name}(${JSON.stringify(args)});
    reply.content.filter(({ type }) => type === "image").forEach((block) => image(block));
    text({ ...reply, content: reply.content.filter(({ type }) => type !== "image") });`,
}));

/** Codex's newer models call tools from a script. This one prints the whole reply as JSON. */
export const openaiWithScripts = {
  ...scripts,
  read(request) {
    const { text, images } = scripts.read(request);
    return { text: joinText(JSON.parse(text.slice(text.indexOf("{"))).content), images };
  },
};

/** Gemini CLI words an error as the call's arguments, then the reply as JSON. */
function readError(error) {
  const [{ functionResponse }] = JSON.parse(error.split("} with response: ").at(-1));
  const { response } = functionResponse;
  return joinText((response.error ?? response).content);
}

export const google = {
  path: /:streamGenerateContent/,
  read({ contents }) {
    const { parts } = contents.findLast(({ parts }) => parts.some((part) => part.functionResponse));
    const result = parts.find((part) => part.functionResponse).functionResponse;
    const { output, error } = result.response;
    return {
      text:
        output?.replace(/<untrusted_context>\n|\n<\/untrusted_context>/g, "") ?? readError(error),
      images: [...parts, ...(result.parts ?? [])].flatMap((part) => part.inlineData?.data ?? []),
    };
  },
  write(call) {
    const part = call
      ? { functionCall: { id: call.id, name: `mcp_sunaba_${call.name}`, args: call.args } }
      : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
