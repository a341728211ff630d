// Packages without types of their own. Most are copies of Node's modules, and have Node's.

declare module "whatwg-url/lib/percent-encoding.js" {
  export function percentDecodeString(text: string): Uint8Array<ArrayBuffer>;
}
declare module "@pkgjs/parseargs" {
  export { parseArgs } from "node:util";
}
declare module "assert/build/assert.js" {
  export { default } from "node:assert";
}

declare module "events/events.js" {
  export { default } from "node:events";
}
declare module "json-schema-validate" {
  export { validate } from "@cfworker/json-schema";
}
declare module "readable-stream/lib/stream.js" {
  export { default } from "node:stream";
}
declare module "string_decoder/lib/string_decoder.js" {
  export { StringDecoder } from "node:string_decoder";
}
declare module "unenv/node/constants" {
  export { default } from "node:constants";
}
declare module "unenv/node/internal/http2/constants" {}
declare module "unenv/node/internal/os/constants" {
  export const {
    UV_UDP_REUSEADDR,
    dlopen,
    errno,
    priority,
    signals,
  }: typeof import("os").constants;
}
declare module "unenv/node/punycode" {
  export * from "node:punycode";
  export { default } from "node:punycode";
}
declare module "unenv/node/internal/http/constants" {
  export { METHODS, STATUS_CODES, maxHeaderSize } from "node:http";
}
declare module "unenv/node/querystring" {
  export * from "node:querystring";
  export { default } from "node:querystring";
}
declare module "unenv/node/url" {
  export { default } from "node:url";
}
declare module "ws-client" {
  import { EventEmitter } from "node:events";

  export default class Client extends EventEmitter {
    constructor(url: string, protocols: string | string[], options: object);
    _closeTimer: NodeJS.Timeout | null;
    binaryType: string;
    readonly bufferedAmount: number;
    readonly extensions: string;
    readonly protocol: string;
    readonly readyState: number;
    send(data: string | ArrayBufferLike | Blob): void;
    close(code?: number, reason?: string): void;
  }
}

/** The build's process.arch, which bundle.js fills in. */
declare const BUILD_ARCH: string;
