// TextEncoder and TextDecoder. Whole, valid UTF-8 is one native call; the rest
// of the Encoding Standard, with its large tables, is loaded when it is needed.

import { encodeUtf8, viewBytes } from "../runtime/bytes.js";
import { lazy, native } from "../runtime/native.js";

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return encodeUtf8(`${text}`);
  }

  /**
   * @param {string} text
   * @param {Uint8Array} destination
   */
  encodeInto(text, destination) {
    return new (lazy("encoding-full").TextEncoder)().encodeInto(text, destination);
  }
}

export class TextDecoder {
  #options;

  /** @type {globalThis.TextDecoder | undefined} */
  #full;

  /**
   * @param {string} [label]
   * @param {TextDecoderOptions} [options]
   */
  constructor(label = "utf-8", options = undefined) {
    this.#options = { fatal: Boolean(options?.fatal), ignoreBOM: Boolean(options?.ignoreBOM) };
    if (!/^utf-?8$/i.test(label)) {
      this.#full = new (lazy("encoding-full").TextDecoder)(label, this.#options);
    }
  }

  get encoding() {
    return this.#full?.encoding ?? "utf-8";
  }

  get fatal() {
    return this.#options.fatal;
  }

  get ignoreBOM() {
    return this.#options.ignoreBOM;
  }

  /**
   * @param {AllowSharedBufferSource} [input]
   * @param {TextDecodeOptions} [options]
   */
  decode(input, options) {
    const bytes = this.#full || options?.stream ? undefined : viewBytes(input);
    const text = bytes && native.decodeUtf8(bytes);
    if (text !== undefined) {
      return text.startsWith("\uFEFF") && !this.ignoreBOM ? text.slice(1) : text;
    }

    this.#full ??= new (lazy("encoding-full").TextDecoder)("utf-8", this.#options);
    return this.#full.decode(input, options);
  }
}
