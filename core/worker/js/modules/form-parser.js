// What formData() makes of a body.

import { getMultipartBoundary, parseMultipart } from "@remix-run/multipart-parser";
import { lazy } from "../runtime/native.js";
import { File, adopt } from "./blob.js";
import { FormData } from "./form-data.js";

/** The body is in memory already, under the run's own limit. */
const NO_LIMITS = {
  maxHeaderSize: Infinity,
  maxFileSize: Infinity,
  maxParts: Infinity,
  maxTotalSize: Infinity,
};

/** @param {Uint8Array} bytes */
const decode = (bytes) =>
  new (lazy("encoding").TextDecoder)("utf-8", { ignoreBOM: true }).decode(bytes);

/**
 * The library's own reading takes a backslash for an escape, which forms do not.
 * @param {string} disposition
 * @returns {Record<string, string | undefined>}
 */
function readParameters(disposition) {
  const parameters = Object.create(null);
  for (const [, key, quoted, bare] of disposition.matchAll(
    /;\s*([\w*]+)=(?:"([^"]*)"|([^;\s]*))/g,
  )) {
    parameters[key.toLowerCase()] = key.endsWith("*")
      ? decodeURIComponent((quoted ?? bare).replace(/^utf-8'[^']*'/i, ""))
      : (quoted ?? bare).replace(/%(0A|0D|22)/gi, (escape) => decodeURIComponent(escape));
  }
  return parameters;
}

/**
 * @param {FormData} form
 * @param {import("@remix-run/multipart-parser").MultipartPart} part
 */
function addPart(form, { headers, bytes }) {
  const parameters = readParameters(headers["content-disposition"] ?? "");
  const filename = parameters["filename*"] ?? parameters.filename;
  if (parameters.name === undefined) {
    throw new Error("A part has no name");
  }

  const content = /^base64$/i.test(headers["content-transfer-encoding"] ?? "")
    ? Uint8Array.from(lazy("base64").atob(decode(bytes)), (byte) => byte.charCodeAt(0))
    : /** @type {Uint8Array<ArrayBuffer>} */ (bytes);
  const type = headers["content-type"] ?? "text/plain";
  form.append(
    parameters.name,
    filename === undefined ? decode(content) : adopt(new File([], filename, { type }), content),
  );
}

/**
 * @param {Uint8Array} bytes
 * @param {string} type the Content-Type
 */
export function parseForm(bytes, type) {
  const form = new FormData();
  if (/^application\/x-www-form-urlencoded\s*(;|$)/i.test(type)) {
    for (const [name, value] of new (lazy("url").URLSearchParams)(decode(bytes))) {
      form.append(name, value);
    }
    return form;
  }
  if (!/^multipart\/form-data\s*(;|$)/i.test(type)) {
    throw new TypeError(
      'Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".',
    );
  }

  try {
    const boundary = getMultipartBoundary(type);
    if (!boundary || bytes.length === 0) {
      throw new Error("The boundary is missing");
    }
    for (const part of parseMultipart(bytes, { boundary, ...NO_LIMITS })) {
      addPart(form, part);
    }
  } catch (cause) {
    throw new TypeError("Failed to parse body as FormData.", { cause });
  }
  return form;
}
