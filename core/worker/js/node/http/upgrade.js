// A request with an Upgrade header. What follows it is not HTTP, so it is made on a socket of its
// own, and not by network.request.

import { nodeError } from "../../runtime/node-errors.js";
import { Buffer } from "../buffer.js";

/**
 * @typedef {import("../net/socket.js").Socket} Socket
 * @typedef {import("./incoming.js").Received} Received
 */

const MAX_HEAD_BYTES = 100 * 1024;

export const hangUp = () => nodeError("ECONNRESET", "socket hang up");

/** @param {string} what */
const malformed = (what) => nodeError("EPROTO", `The response has ${what}`);

/** Reads from a socket without taking more than is asked for. */
class Reader {
  #socket;

  /** @param {Socket} socket */
  constructor(socket) {
    this.#socket = socket;
  }

  /** @returns {Promise<import("node:buffer").Buffer | null>} null at the end */
  async some(maxBytes = Infinity) {
    const socket = this.#socket;
    let bytes;
    while (!(bytes = socket.read())) {
      if (socket.readableEnded || socket.destroyed) {
        if (socket.errored) {
          throw socket.errored;
        }
        return null;
      }
      await new Promise((resolve) => {
        const wake = () =>
          resolve(socket.off("readable", wake).off("close", wake).off("end", wake));
        socket.on("readable", wake).on("close", wake).on("end", wake);
      });
    }
    if (bytes.length > maxBytes) {
      socket.unshift(bytes.subarray(maxBytes));
    }
    return bytes.subarray(0, maxBytes);
  }

  /** @param {string} mark ends the text, and is left out of it */
  async until(mark) {
    for (let text = ""; text.length <= MAX_HEAD_BYTES;) {
      const bytes = await this.some();
      if (!bytes) {
        throw hangUp();
      }
      text += bytes.toString("latin1");
      const end = text.indexOf(mark);
      if (end >= 0) {
        this.#socket.unshift(Buffer.from(text.slice(end + mark.length), "latin1"));
        return text.slice(0, end);
      }
    }
    throw malformed("headers of over 100 KB");
  }

  /** @param {number} length Infinity for all that comes */
  async *take(length) {
    for (let bytes; length > 0 && (bytes = await this.some(length)); length -= bytes.length) {
      yield bytes;
    }
    if (length > 0 && length < Infinity) {
      throw hangUp();
    }
  }

  async *takeChunks() {
    for (let size; (size = parseInt(await this.until("\r\n"), 16)) !== 0;) {
      if (!(size > 0)) {
        throw malformed("a malformed chunk");
      }
      yield* this.take(size);
      await this.until("\r\n");
    }
  }
}

/**
 * @param {string} text
 * @returns {Received}
 */
function parseHead(text) {
  const [first, ...lines] = text.split("\r\n");
  const [, status, statusText] = /^HTTP\/1\.[01] (\d{3}) ?(.*)$/.exec(first) ?? [];
  const fields = lines.map((line) => /^([^\s:]+):(.*)$/.exec(line));
  if (!status || fields.includes(null)) {
    throw malformed("a head that is not valid HTTP");
  }
  const pairs = fields.map((field) => [Object(field)[1], Object(field)[2].trim()]);
  return { status: Number(status), statusText, pairs: /** @type {[string, string][]} */ (pairs) };
}

/**
 * @param {Reader} reader
 * @param {Received} head of a response that declines the upgrade
 */
function readBody(reader, { status, pairs }) {
  const get = (/** @type {string} */ wanted) =>
    pairs.find(([name]) => name.toLowerCase() === wanted)?.[1];
  if (status === 204 || status === 304) {
    return reader.take(0);
  }
  return /chunked/i.test(get("transfer-encoding") ?? "")
    ? reader.takeChunks()
    : reader.take(Number(get("content-length") ?? Infinity));
}

/**
 * @param {Socket} socket
 * @param {string} line the request's first, without the version
 * @param {[string, string][]} headers
 * @param {AsyncIterable<Uint8Array> | null} body
 * @returns {Promise<Received>} after a 101, what followed the head is still in the socket
 */
export async function requestUpgrade(socket, line, headers, body) {
  const fields = headers.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  socket.write(`${line} HTTP/1.1\r\n${fields}\r\n`, "latin1");
  for await (const chunk of body ?? []) {
    socket.write(chunk);
  }

  const reader = new Reader(socket);
  for (;;) {
    const head = parseHead(await reader.until("\r\n\r\n"));
    if (head.status === 101) {
      return head;
    }
    if (head.status >= 200) {
      return { ...head, chunks: readBody(reader, head) };
    }
  }
}
