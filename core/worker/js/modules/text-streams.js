import { TextDecoder, TextEncoder } from "./encoding.js";
import { TransformStream } from "./streams.js";

class TextStream {
  #stream;

  /** @param {import("web-streams-polyfill").Transformer} transformer */
  constructor(transformer) {
    this.#stream = new TransformStream(transformer);
  }

  get readable() {
    return this.#stream.readable;
  }

  get writable() {
    return this.#stream.writable;
  }
}

export class TextDecoderStream extends TextStream {
  /** @param {ConstructorParameters<typeof TextDecoder>} args */
  constructor(...args) {
    const decoder = new TextDecoder(...args);

    /** @type {(text: string, controller: TransformStreamDefaultController) => void} */
    const pass = (text, controller) => void (text !== "" && controller.enqueue(text));
    super({
      transform: (bytes, controller) => pass(decoder.decode(bytes, { stream: true }), controller),
      flush: (controller) => pass(decoder.decode(), controller),
    });
    this.encoding = decoder.encoding;
    this.fatal = decoder.fatal;
    this.ignoreBOM = decoder.ignoreBOM;
  }
}

export class TextEncoderStream extends TextStream {
  encoding = "utf-8";

  constructor() {
    const encoder = new TextEncoder();
    let highSurrogate = "";

    /** @type {(text: string, controller: TransformStreamDefaultController) => void} */
    const pass = (text, controller) =>
      void (text !== "" && controller.enqueue(encoder.encode(text)));
    super({
      transform(chunk, controller) {
        const text = `${highSurrogate}${chunk}`;
        highSurrogate = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
        pass(highSurrogate ? text.slice(0, -1) : text, controller);
      },
      flush: (controller) => pass(highSurrogate, controller),
    });
  }
}
