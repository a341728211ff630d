// Try: sunaba account add openai --host api.openai.com --allow-writes
//      sunaba approve api.openai.com
//      sunaba run examples/summarize.mjs --args '{"input": "/Documents/lease.pdf", "model": "NAME"}'

import { document, model } from "@deeptask/sandbox";

export const metadata = {
  name: "summarize",
  description: "Summarizes a document with a language model",
  fsEnabled: true,
  accounts: ["openai"],
  inputSchema: {
    properties: { input: { type: "string" }, model: { type: "string" } },
    required: ["input", "model"],
  },
};

/** @param {{input: string, model: string}} input */
export async function main({ input, model: name }) {
  const read = await document.extractText({ input });
  if (read.isError) {
    throw new Error(read.message);
  }

  const { data, isError, message } = await model.generateText({
    baseUrl: "https://api.openai.com/v1", // or any compatible server that the account is for
    model: name,
    system: "Summarize the document in five sentences, in its own language.",
    prompt: read.data.text,
  });
  if (isError) {
    throw new Error(message);
  }
  // The message names any pages that were left unread.
  return read.message === "Done." ? data.text : `${data.text}\n\n${read.message}`;
}
