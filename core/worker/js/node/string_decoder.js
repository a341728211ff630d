// node:string_decoder

import { StringDecoder as Decoder } from "string_decoder/lib/string_decoder.js";
import { viewBytes } from "../runtime/bytes.js";
import { invalidType, nodeError } from "../runtime/node-errors.js";
import { Buffer } from "./buffer.js";

/** The package knows neither base64url nor any bytes but a Buffer's. */
export class StringDecoder extends Decoder {
  /** @param {string} [encoding] */
  constructor(encoding) {
    if (encoding && !Buffer.isEncoding(encoding)) {
      throw nodeError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`, TypeError);
    }
    super(encoding === "base64url" ? "base64" : encoding);
    this.isUrlSafe = encoding === "base64url";
  }

  /** @param {string} text */
  #spell(text) {
    return this.isUrlSafe ? Buffer.from(text, "base64").toString("base64url") : text;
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
    return this.#spell(super.write(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  }
}

export default { StringDecoder };
