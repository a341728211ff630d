// Packages without types of their own. Most are copies of Node's modules, and have Node's.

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
declare module "unenv/node/querystring" {
  export * from "node:querystring";
  export { default } from "node:querystring";
}
declare module "unenv/node/url" {
  export { default } from "node:url";
}

/** The build's process.arch, which bundle.js fills in. */
declare const BUILD_ARCH: string;
