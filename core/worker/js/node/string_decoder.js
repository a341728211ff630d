// node:string_decoder

import { StringDecoder as Decoder } from "string_decoder/lib/string_decoder.js";
import { viewBytes } from "../runtime/bytes.js";
import { invalidType, nodeError } from "../runtime/node-errors.js";
import { Buffer } from "./buffer.js";

/** The package knows neither base64url nor any bytes but a Buffer's. */
export class StringDecoder {
  #decoder;
  /** @param {BufferEncoding} [encoding] */
  constructor(encoding) {
    if (encoding && !Buffer.isEncoding(encoding)) {
      throw nodeError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`, TypeError);
    }
    this.#decoder = new Decoder(encoding === "base64url" ? "base64" : encoding);
    this.encoding = encoding === "base64url" ? encoding : Object(this.#decoder).encoding;
  }

  /** @param {string} text */
  #spell(text) {
    return this.encoding === "base64url" ? Buffer.from(text, "base64").toString("base64url") : text;
  }

  /** @param {unknown} chunk */
  write(chunk) {
    if (typeof chunk === "string") {
      return chunk;
    }
    const bytes = viewBytes(chunk);
    if (!bytes) {
      throw invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
    }
    const buffer = Object.setPrototypeOf(bytes, Buffer.prototype);
    return this.#spell(this.#decoder.write(buffer));
  }

  /** @param {any} [chunk] */
  end(chunk) {
    return (chunk === undefined ? "" : this.write(chunk)) + this.#spell(this.#decoder.end());
  }
}

export default { StringDecoder };
