// Chromium's protocol on two sockets: JSON messages that each end with a NUL.

import { Buffer } from "node:buffer";

/**
 * @typedef {import("../../../core/worker/js/runtime/socket.js").Socket} Socket
 * @typedef {import("puppeteer-core/internal/common/ConnectionTransport.js").ConnectionTransport} Transport
 */

/** When Chromium ends, so does the run, with the cause. Puppeteer would only say "Target closed". */
const GRACE_MS = 5000;

/** @type {(socket: Socket, transport: Transport) => Promise<void>} */
async function receive(socket, transport) {
  /** @type {Uint8Array[]} */
  const pieces = [];
  for (let bytes; (bytes = socket.readNow())?.length !== 0;) {
    if (!bytes) {
      await socket.readable();
      continue;
    }

    for (let end; (end = bytes.indexOf(0)) >= 0; bytes = bytes.subarray(end + 1)) {
      const message = Buffer.concat([...pieces.splice(0), bytes.subarray(0, end)]).toString();

      // Puppeteer counts on all the promise jobs of one message running before the next.
      await new Promise(setImmediate);
      transport.onmessage?.(message);
    }
    pieces.push(bytes);
  }
  setTimeout(() => transport.onclose?.(), GRACE_MS);
}

/** @param {import("../../../core/worker/js/modules/companion.js").Sockets} sockets */
export function connect(sockets) {
  let sent = Promise.resolve(true);

  /** @type {Transport} */
  const transport = {
    send(message) {
      sent = sent.then(() => sockets.commands.write(Buffer.from(`${message}\0`)));
    },
    close() {},
  };
  receive(sockets.replies, transport);
  return transport;
}
