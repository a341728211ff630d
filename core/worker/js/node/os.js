// node:os, as the sandbox is. A report on the user's machine must fail, not be made up.

import { process } from "../modules/process.js";
import { nodeError } from "../runtime/node-errors.js";
import { defaultOf } from "../runtime/properties.js";
import * as exported from "./os.js";

/** @param {string} name */
const hidden = (name) => () => {
  throw nodeError(
    "ERR_METHOD_NOT_IMPLEMENTED",
    `os.${name}() is not available: a tool cannot see the user's machine`,
  );
};

export const EOL = "\n";
export const arch = () => process.arch;
export const availableParallelism = () => 1;
export const cpus = () => [{ model: "sandbox", speed: 0, times: {} }];
export const endianness = () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? "LE" : "BE");
export const homedir = () => "/";
export const hostname = () => "sunaba";
export const platform = () => process.platform;
export const tmpdir = () => "/Temp";
export const type = () => "Linux";

export const freemem = hidden("freemem");
export const loadavg = hidden("loadavg");
export const networkInterfaces = hidden("networkInterfaces");
export const release = hidden("release");
export const totalmem = hidden("totalmem");
export const uptime = hidden("uptime");
export const userInfo = hidden("userInfo");
export const version = hidden("version");

export default defaultOf(exported);
