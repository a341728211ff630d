// util.MIMEType

import { MIMEType as MimeType } from "whatwg-mimetype";
import { nodeError } from "../runtime/node-errors.js";

export { MimeType };

export class MIMEType extends MimeType {
  /** @param {string} text */
  constructor(text) {
    if (MimeType.parse(text) === null) {
      throw nodeError(
        "ERR_INVALID_MIME_SYNTAX",
        `The MIME syntax of "${text}" is invalid`,
        TypeError,
      );
    }
    super(text);

    const { parameters } = this;
    const { get } = parameters;
    Object.defineProperty(this, "params", {
      value: Object.assign(parameters, {
        get: (/** @type {string} */ name) => get.call(parameters, name) ?? null,
        toString: () => this.toString().slice(this.essence.length + 1),
      }),
    });
  }

  toJSON() {
    return this.toString();
  }
}
