// http.OutgoingMessage: a writable stream with headers.

import { checkString, nodeError } from "../../runtime/node-errors.js";
import { Writable } from "../stream.js";

/** @typedef {string | number | (string | number)[]} Value */

/** @type {(name: unknown, label?: string) => void} */
export function validateHeaderName(name, label = "Header name") {
  if (typeof name !== "string" || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    const message = `${label} must be a valid HTTP token ["${name}"]`;
    throw nodeError("ERR_INVALID_HTTP_TOKEN", message, TypeError);
  }
}

/** @type {(name: string, value: unknown) => void} */
export function validateHeaderValue(name, value) {
  if (value === undefined) {
    const message = `Invalid value "undefined" for header "${name}"`;
    throw nodeError("ERR_HTTP_INVALID_HEADER_VALUE", message, TypeError);
  }
  if (/[^\t\x20-\x7e\x80-\xff]/.test(String(value))) {
    const message = `Invalid character in header content ["${name}"]`;
    throw nodeError("ERR_INVALID_CHAR", message, TypeError);
  }
}

export class OutgoingMessage extends Writable {
  /** By the name in lowercase. @type {Map<string, [name: string, value: Value]>} */
  #headers = new Map();

  headersSent = false;

  /** @param {string} action */
  #checkUnsent(action) {
    if (this.headersSent) {
      const message = `Cannot ${action} headers after they are sent to the client`;
      throw nodeError("ERR_HTTP_HEADERS_SENT", message);
    }
  }

  /** @type {(name: string, value: Value) => this} */
  setHeader(name, value) {
    this.#checkUnsent("set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  /** @param {Iterable<[string, Value]>} headers a Map or Headers */
  setHeaders(headers) {
    for (const [name, value] of headers) {
      this.setHeader(name, value);
    }
    return this;
  }

  /** @type {(name: string, value: Value) => this} */
  appendHeader(name, value) {
    validateHeaderValue(name, value);
    const before = this.getHeader(name);
    return this.setHeader(name, before === undefined ? value : [before, value].flat());
  }

  /** @param {string} name */
  getHeader(name) {
    checkString(name, "name");
    return this.#headers.get(name.toLowerCase())?.[1];
  }

  /** @param {string} name */
  hasHeader(name) {
    return this.getHeader(name) !== undefined;
  }

  /** @param {string} name */
  removeHeader(name) {
    checkString(name, "name");
    this.#checkUnsent("remove");
    this.#headers.delete(name.toLowerCase());
  }

  getHeaderNames() {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames() {
    return [...this.#headers.values()].map(([name]) => name);
  }

  /** @returns {Record<string, Value>} */
  getHeaders() {
    const pairs = [...this.#headers].map(([key, [, value]]) => [key, value]);
    return Object.assign(Object.create(null), Object.fromEntries(pairs));
  }

  get finished() {
    return this.writableEnded;
  }
}

/**
 * A pair for each line.
 * @param {OutgoingMessage} message
 * @returns {[string, string][]}
 */
export const listHeaders = (message) =>
  message.getRawHeaderNames().flatMap((name) => {
    const values = [message.getHeader(name)].flat().map(String);
    const lines = name.toLowerCase() === "cookie" ? [values.join("; ")] : values;
    return lines.map((value) => /** @type {[string, string]} */ ([name, value]));
  });
