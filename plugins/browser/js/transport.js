// Chromium's protocol on two sockets: JSON messages that each end with a NUL.

import { Buffer } from "node:buffer";

/**
 * @typedef {import("../../../core/worker/js/runtime/socket.js").Socket} Socket
 * @typedef {import("puppeteer-core/internal/common/ConnectionTransport.js").ConnectionTransport} Transport
 * @typedef {(change: import("./cookies.js").Change) => Promise<void>} OnCookies
 */

/** When Chromium ends, so does the run, with the cause. Puppeteer would only say "Target closed". */
const GRACE_MS = 5000;

/** See relay.h. */
const COOKIES_EVENT = '{"method":"Sunaba.cookies",';

/** @type {(socket: Socket, transport: Transport, onCookies: OnCookies) => Promise<void>} */
async function receive(socket, transport, onCookies) {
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
      if (message.startsWith(COOKIES_EVENT)) {
        await onCookies(JSON.parse(message).params);
      } else {
        transport.onmessage?.(message);
      }
    }
    pieces.push(bytes);
  }
  setTimeout(() => transport.onclose?.(), GRACE_MS);
}

/**
 * @param {import("../../../core/worker/js/modules/session-plugin.js").Sockets} sockets
 * @param {OnCookies} onCookies
 */
export function connect(sockets, onCookies) {
  let sent = Promise.resolve(true);

  /** @type {Transport} */
  const transport = {
    send(message) {
      sent = sent.then(() => sockets.commands.write(Buffer.from(`${message}\0`)));
    },
    close() {},
  };
  receive(sockets.replies, transport, onCookies);
  return transport;
}
