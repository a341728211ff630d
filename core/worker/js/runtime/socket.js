// One end of a socket pair that the daemon has handed over.

import { native } from "./native.js";
import { pending } from "./pending.js";

/** @type {Map<number, () => void>} */
const waiting = new Map();

/** @param {number} fd */
export function onReady(fd) {
  waiting.get(fd)?.();
}

/** Takes one read or write at a time. */
export class Socket {
  #fd;
  #call;
  #watch = 0;

  /**
   * @param {number} fd
   * @param {import("./bus.js").Call} [call] the request whose body it carries
   */
  constructor(fd, call) {
    this.#fd = fd;
    this.#call = call;
  }

  /** @returns {import("./pending.js").Activity | undefined} */
  get activity() {
    const name = this.#call?.activity?.name;
    return name === undefined ? undefined : { kind: "transfer", name };
  }

  /**
   * @param {boolean} forWriting
   * @returns {Promise<void>}
   */
  #ready(forWriting) {
    return new Promise((resolve) => {
      this.#watch = native.watch(this.#fd, Number(forWriting));
      pending.add(this);
      waiting.set(this.#fd, () => {
        this.#watch = 0;
        pending.delete(this);
        waiting.delete(this.#fd);
        resolve();
      });
    });
  }

  /** The next bytes: none at the end, undefined if they have yet to arrive. */
  readNow() {
    return this.#fd < 0 ? new Uint8Array() : native.receive(this.#fd);
  }

  /** Resolves when readNow() has something new to give. */
  readable() {
    return this.#ready(false);
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {Promise<boolean>} false if either end was closed first
   */
  async write(bytes) {
    while (bytes.length > 0) {
      const taken = this.#fd < 0 ? -1 : native.transmit(this.#fd, bytes);
      if (taken < 0) {
        return false;
      }
      bytes = bytes.subarray(taken);
      if (taken === 0) {
        await this.#ready(true);
      }
    }
    return true;
  }

  /** Says that all was written. Closing without this says that it broke off. */
  finish() {
    if (this.#fd >= 0) {
      native.finish(this.#fd);
    }
  }

  close() {
    if (this.#watch) {
      native.unwatch(this.#watch);
      onReady(this.#fd);
    }
    if (this.#fd >= 0) {
      native.close(this.#fd);
    }
    this.#fd = -1;
  }
}
