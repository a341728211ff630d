// Chromium's protocol on two sockets: JSON messages that each end with a NUL.

import { Buffer } from "node:buffer";

/**
 * @typedef {import("../../../core/worker/js/runtime/socket.js").Socket} Socket
 * @typedef {import("puppeteer-core/internal/common/ConnectionTransport.js").ConnectionTransport} Transport
 * @typedef {(change: import("./session.js").Change) => Promise<void>} OnChange
 */

/** When Chromium ends, so does the run, with the cause. Puppeteer would only say "Target closed". */
const GRACE_MS = 5000;

/** See relay.h. */
const SESSION_EVENT = '{"method":"Sunaba.session",';

/** @type {(socket: Socket, transport: Transport, onChange: OnChange) => Promise<void>} */
async function receive(socket, transport, onChange) {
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
      if (message.startsWith(SESSION_EVENT)) {
        await onChange(JSON.parse(message).params);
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
 * @param {OnChange} onChange
 */
export function connect(sockets, onChange) {
  let sent = Promise.resolve(true);

  /** @type {Transport} */
  const transport = {
    send(message) {
      sent = sent.then(() => sockets.commands.write(Buffer.from(`${message}\0`)));
    },
    close() {},
  };
  receive(sockets.replies, transport, onChange);
  return transport;
}
