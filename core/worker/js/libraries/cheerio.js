// cheerio's build for browsers, and the two loaders of its Node build that need no sockets of their own.

import { load } from "cheerio";
import { lazy } from "../runtime/native.js";

export * from "cheerio";

/** @type {(bytes: Uint8Array, options?: import("cheerio").DecodeStreamOptions) => import("cheerio").CheerioAPI} */
export function loadBuffer(bytes, options = {}) {
  const encoding = lazy("html-encoding").getEncoding(bytes, {
    defaultEncoding: options.xmlMode || options.xml ? "utf8" : "windows-1252",
    ...options.encoding,
  });
  return load(new TextDecoder(encoding).decode(bytes), options);
}

/** @type {(url: string | URL, options?: import("cheerio").DecodeStreamOptions & {requestOptions?: RequestInit}) => Promise<import("cheerio").CheerioAPI>} */
export async function fromURL(url, { requestOptions, ...options } = {}) {
  const response = await fetch(url, requestOptions);
  if (!response.ok) {
    throw new Error(`${response.url} answered ${response.status} ${response.statusText}`);
  }

  const type = new (lazy("mime").MimeType)(response.headers.get("content-type") ?? "text/html");
  if (!type.isHTML() && !type.isXML()) {
    throw new RangeError(`${response.url} is ${type.essence}, which is neither HTML nor XML`);
  }
  return loadBuffer(new Uint8Array(await response.arrayBuffer()), {
    xmlMode: type.isXML(),
    baseURI: response.url,
    ...options,
    encoding: { transportLayerEncodingLabel: type.parameters.get("charset"), ...options.encoding },
  });
}
