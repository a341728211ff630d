// node:readline, for lines of a stream. A tool has no terminal.

import { invalidType, nodeError } from "../runtime/node-errors.js";
import { abandoned } from "../runtime/pending.js";
import { EventEmitter } from "./events.js";
import { iterate } from "./events/listening.js";
import { StringDecoder } from "./string_decoder.js";

const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

export class Interface extends EventEmitter {
  terminal = false;
  closed = false;
  paused = false;

  #decoder = new StringDecoder("utf8");
  #partial = "";
  #endedInReturn = false;
  #prompt;
  #listeners;

  /** @type {((line: string) => void) | undefined} */
  #answer;

  /** @type {AsyncIterableIterator<string> | undefined} */
  #lines;

  /** @param {any} options or the input @param {any} [output] */
  constructor(options, output) {
    super();
    const given = options?.input ? options : { input: options, output };
    if (typeof given.input?.on !== "function") {
      throw invalidType("input", "a Node stream (see Readable.fromWeb)", given.input);
    }

    this.input = given.input;
    this.output = given.output;
    this.#prompt = given.prompt ?? "> ";
    this.#listeners = Object.entries({
      data: (/** @type {unknown} */ chunk) => this.write(chunk),
      end: () => this.#end(),
      error: (/** @type {unknown} */ error) => this.emit("error", error),
    });
    this.#listeners.forEach(([name, listener]) => this.input.on(name, listener));
    given.signal?.addEventListener("abort", () => this.close());
    this.input.resume();
  }

  /** @param {string} line */
  #give(line) {
    const answer = this.#answer;
    this.#answer = undefined;
    return answer ? answer(line) : this.emit("line", line);
  }

  #end() {
    const rest = this.#partial + this.#decoder.end();
    if (rest !== "") {
      this.#give(rest);
    }
    this.close();
  }

  /** @param {unknown} chunk */
  write(chunk) {
    const text = this.#decoder.write(chunk);
    const lines = text.slice(this.#endedInReturn && text[0] === "\n" ? 1 : 0).split(LINE_END);
    this.#endedInReturn = text === "" ? this.#endedInReturn : text.endsWith("\r");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? "";
    lines.forEach((line) => this.#give(line));
  }

  /** @param {boolean} paused */
  #setPaused(paused) {
    if (this.paused !== paused && !this.closed) {
      const name = paused ? "pause" : "resume";
      this.paused = paused;
      this.input[name]();
      this.emit(name);
    }
    return this;
  }

  pause() {
    return this.#setPaused(true);
  }

  resume() {
    return this.#setPaused(false);
  }

  close() {
    if (!this.closed) {
      this.pause().closed = true;
      this.#listeners.forEach(([name, listener]) => this.input.removeListener(name, listener));
      this.emit("close");
    }
  }

  /** @type {(query: string, ...rest: any[]) => unknown} the last is the callback */
  question(query, ...rest) {
    if (this.closed) {
      throw nodeError("ERR_USE_AFTER_CLOSE", "readline was closed");
    }
    this.#answer = rest.at(-1);
    this.resume().output?.write(query);
    return undefined;
  }

  /** @param {string} prompt */
  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  prompt() {
    this.resume().output?.write(this.#prompt);
  }

  [Symbol.asyncIterator]() {
    const options = { close: ["close"], highWaterMark: 1024 };
    return (this.#lines ??= this.#noticingBreak(iterate(this, "line", options, (args) => args[0])));
  }

  /**
   * As in Node, leaving the loop does not stop the input. The first lines of a large file must
   * not cost a reading of all of it.
   * @param {AsyncIterableIterator<string>} lines
   */
  #noticingBreak(lines) {
    const stop = lines.return?.bind(lines);
    return Object.assign(lines, {
      return: () => {
        const stopped = stop?.();
        if (this.listenerCount("line") === 0 && this.input.listenerCount?.("data") === 1) {
          abandoned.add(this.input);
        }
        return stopped;
      },
    });
  }
}

class PromisesInterface extends Interface {
  /** @param {string} query */
  question(query) {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

/** @type {(options: unknown, output?: unknown) => Interface} */
export const createInterface = (options, output) => new Interface(options, output);

export const promises = {
  Interface: PromisesInterface,

  /** @type {typeof createInterface} */
  createInterface: (options, output) => new PromisesInterface(options, output),
};

export default { Interface, createInterface, promises };
