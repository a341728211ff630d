// node:os, as the sandbox is. Packages ask about the machine in passing, as for a User-Agent,
// so each answer is of the right type, and plainly not that of any machine.

import {
  UV_UDP_REUSEADDR,
  dlopen,
  errno,
  priority,
  signals,
} from "unenv/node/internal/os/constants";
import { process } from "../modules/process.js";
import { defaultOf } from "../runtime/properties.js";
import * as exported from "./os.js";

export const EOL = "\n";
export const arch = () => process.arch;
export const availableParallelism = () => 1;
export const cpus = () => [
  { model: "sandbox", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } },
];
export const endianness = () => (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? "LE" : "BE");
export const homedir = () => "/";
export const hostname = () => "sunaba";
export const platform = () => process.platform;
export const tmpdir = () => "/Temp";
export const type = () => "Linux";

export const constants = { UV_UDP_REUSEADDR, dlopen, errno, priority, signals };
export const devNull = "/dev/null";
export const freemem = () => 0;
export const getPriority = () => 0;
export const loadavg = () => [0, 0, 0];
export const machine = () => ({ arm64: "aarch64", x64: "x86_64" })[process.arch] ?? process.arch;
export const networkInterfaces = () => ({});
export const release = () => "0.0.0";
export const setPriority = () => {};
export const totalmem = () => 0;
export const uptime = () => 0;
export const version = () => "sandbox";

export const userInfo = () => ({
  uid: process.getuid(),
  gid: process.getgid(),
  username: "sandbox",
  homedir: homedir(),
  shell: null,
});

export default defaultOf(exported);
