// node:tty. No descriptor is a terminal here, so its streams fail as Node's do on any other.

import { nodeError } from "../runtime/node-errors.js";
import { EventEmitter } from "./events.js";

export const isatty = () => false;

const noTerminal = () =>
  nodeError("ERR_TTY_INIT_FAILED", "TTY initialization failed: a tool has no terminal");

export class ReadStream extends EventEmitter {
  constructor() {
    super();
    throw noTerminal();
  }
}

export class WriteStream extends EventEmitter {
  constructor() {
    super();
    throw noTerminal();
  }

  // Packages call these two on the prototype, to choose whether to colour their output.
  getColorDepth() {
    return 1;
  }

  hasColors() {
    return false;
  }
}

export default { isatty, ReadStream, WriteStream };
