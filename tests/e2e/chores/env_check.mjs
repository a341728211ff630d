import { parseArgs, parseEnv } from "node:util";
import * as z from "zod";

export const metadata = {
  name: "env_check",
  description: "Checks a .env file and command-line overrides against a schema",
};

const Settings = z.object({
  PORT: z.coerce.number().min(1).max(65535),
  DEBUG: z.stringbool().default(false),
  SITE: z.url(),
  ADMIN: z.email(),
});

export async function main({
  dotenv = '# staging\nPORT=99999\nexport SITE="https://example.com"\nADMIN=nobody # fix me\n',
  args = ["-p", "8080", "--debug", "--admin=ops@example.com", "serve"],
} = {}) {
  const env = parseEnv(dotenv);
  const options = {
    port: { type: "string", short: "p" },
    debug: { type: "boolean" },
    admin: { type: "string" },
  };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const overrides = Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key.toUpperCase(), String(value)]),
  );
  let typo;
  try {
    parseArgs({ args: ["--prot"], options });
  } catch (error) {
    typo = error.code;
  }
  return {
    problems: z.prettifyError(Settings.safeParse(env).error),
    settings: Settings.parse({ ...env, ...overrides }),
    positionals,
    typo,
    required: z.toJSONSchema(Settings, { io: "input" }).required,
  };
}
