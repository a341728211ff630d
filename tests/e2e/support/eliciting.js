// The SDK's clients of both eras, offering to ask the user.

import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const info = { name: "test", version: "0" };
const capabilities = { elicitation: { form: {} } };

/** Each is a maker, its transport, and the request to handle. */
export const ELICITING_CLIENTS = {
  legacy: [() => new LegacyClient(info, { capabilities }), LegacyTransport, ElicitRequestSchema],
  modern: [
    () =>
      new ModernClient(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    ModernTransport,
    "elicitation/create",
  ],
};
