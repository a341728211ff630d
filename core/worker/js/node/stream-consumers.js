import { concatBytes, viewBytes } from "../runtime/bytes.js";
import { lazy, native } from "../runtime/native.js";

/** @typedef {AsyncIterable<unknown>} Source */

/** @param {Source} stream */
export async function bytes(stream) {
  const chunks = [];
  for await (const chunk of stream) {
    chunks.push(viewBytes(chunk) ?? native.encodeUtf8(String(chunk)));
  }
  return concatBytes(chunks);
}

/** @param {Source} stream */
export const arrayBuffer = async (stream) => (await bytes(stream)).buffer;

/** @param {Source} stream */
export const blob = async (stream) => new (lazy("blob").Blob)([await bytes(stream)]);

/** @param {Source} stream */
export const buffer = async (stream) => lazy("node-buffer").Buffer.from(await arrayBuffer(stream));

/** @param {Source} stream */
export async function text(stream) {
  const decoder = new (lazy("encoding").TextDecoder)();
  let all = "";
  for await (const chunk of stream) {
    all += typeof chunk === "string" ? chunk : decoder.decode(Object(chunk), { stream: true });
  }
  return all + decoder.decode();
}

/** @param {Source} stream */
export const json = async (stream) => JSON.parse(await text(stream));

export default { arrayBuffer, blob, buffer, bytes, json, text };
