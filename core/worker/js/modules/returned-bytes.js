// Bytes that main() returned: a picture becomes an image block, and the rest a file.

import { imageDimensionsFromData } from "image-dimensions";
import { request } from "../runtime/bus.js";
import { refusal } from "../runtime/errors.js";
import { native, stringify } from "../runtime/native.js";
import { replaceBytes } from "../runtime/result-bytes.js";

/** As base64, this fits in a reply that no client's preview cuts. */
const MAX_SHOWN_BYTES = 600_000;

/** What models take. A picture that one refuses can end the whole conversation. */
const MAX_SHOWN_PIXELS = 8000;
const SHOWN_TYPES = ["png", "jpeg", "gif", "webp"];

/** Inside an object, a few bytes are data, such as a hash. */
const MAX_DATA_BYTES = 1024;

/** The limits of the method files.return. */
const MAX_COUNT = 20;
const MAX_FILE_MB = 32;

/** @type {[string, RegExp][]} The extension tells a client the type. */
const SIGNATURES = [
  ["pdf", /^%PDF-/],
  ["zip", /^PK\x03\x04/],
  ["gz", /^\x1f\x8b/],
  ["wav", /^RIFF....WAVE/s],
  ["mp3", /^ID3/],
  ["mp4", /^....ftyp/s],
];

/** @typedef {{bytes: Uint8Array, picture: ReturnType<typeof imageDimensionsFromData>}} Item */

/** @param {Uint8Array} bytes */
function findPicture(bytes) {
  try {
    return imageDimensionsFromData(bytes);
  } catch {
    // It begins as a picture does, and breaks off.
    return undefined;
  }
}

/** @param {Item} item */
function chooseExtension({ bytes, picture }) {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return (
    picture?.type ??
    SIGNATURES.find(([, signature]) => signature.test(start))?.[0] ??
    (native.decodeUtf8(bytes) === undefined ? "bin" : "txt")
  );
}

/** @type {(item: Item, number: number) => Promise<string>} */
async function save(item, number) {
  if (item.bytes.length > MAX_FILE_MB << 20) {
    throw refusal(
      "too_large",
      `main() may return ${MAX_FILE_MB} MB of bytes in one piece. Write more to a file, with fsWriteEnabled.`,
    );
  }
  const { path } = await request("files.return", {
    number,
    extension: chooseExtension(item),
    base64: native.encodeBase64(item.bytes),
  }).catch(({ code, message }) => {
    throw refusal(
      "tool_error",
      `The bytes that main() returned cannot be kept: ${code}. ${message}`,
    );
  });
  return path;
}

/** @type {(item: Item, roomBytes: number) => boolean} */
const canShow = ({ bytes, picture }, roomBytes) =>
  picture !== undefined &&
  SHOWN_TYPES.includes(picture.type) &&
  Math.max(picture.width, picture.height) <= MAX_SHOWN_PIXELS &&
  bytes.length <= roomBytes;

/** @type {(item: Item, path: string) => string} */
function describeFile({ bytes, picture }, path) {
  const saved = `${bytes.length} bytes are in ${path}, for a day.`;
  return picture && SHOWN_TYPES.includes(picture.type)
    ? `${saved} That picture is too large to show: a reply holds ${MAX_SHOWN_BYTES / 1000} KB of ` +
        `them, of ${MAX_SHOWN_PIXELS} pixels a side. Return a smaller one, or a JPEG.`
    : saved;
}

/**
 * @param {Map<object, Item>} items by the object that holds the bytes
 * @returns {Promise<{blocks: object[], names: Map<object, string>}>} `names` stand for them in JSON
 */
async function deliver(items) {
  const [blocks, names] = [/** @type {object[]} */ ([]), new Map()];
  let [roomBytes, pictures, files] = [MAX_SHOWN_BYTES, 0, 0];
  for (const [holder, item] of items) {
    if (canShow(item, roomBytes)) {
      roomBytes -= item.bytes.length;
      names.set(holder, `[image ${++pictures}]`);
      const mimeType = `image/${item.picture?.type}`;
      blocks.push({ type: "image", mimeType, data: native.encodeBase64(item.bytes) });
    } else {
      names.set(holder, await save(item, ++files));
      blocks.push({ type: "text", text: describeFile(item, names.get(holder)) });
    }
  }
  return { blocks, names };
}

/**
 * JSON would make {} of an ArrayBuffer or a Blob, so they take the form that a Buffer has.
 * @type {(bytes: Uint8Array, holder: object) => unknown}
 */
const asData = (bytes, holder) =>
  holder instanceof Uint8Array ? holder : { type: "Buffer", data: Array.from(bytes) };

/** @param {unknown} value */
function collect(value) {
  /** @type {Map<object, Item>} */
  const items = new Map();
  replaceBytes(value, (bytes, holder) => {
    const picture = findPicture(bytes);
    if (picture || holder === value || bytes.length > MAX_DATA_BYTES) {
      items.set(holder, { bytes, picture });
    }
    return holder;
  });
  if (items.size > MAX_COUNT) {
    throw refusal(
      "too_large",
      `main() may return ${MAX_COUNT} pictures and files. Write more to files, with fsWriteEnabled.`,
    );
  }
  return items;
}

/**
 * @param {any} value which holds bytes, and is not an MCP result
 * @param {boolean} isForCode whether a program reads the result, and so needs the bytes themselves
 * @returns {Promise<unknown>} what to take as returned
 */
export async function present(value, isForCode) {
  const items = isForCode ? new Map() : collect(value);
  const { blocks, names } = await deliver(items);
  if (items.has(value)) {
    return { content: blocks };
  }

  const data = replaceBytes(value, (bytes, holder) => names.get(holder) ?? asData(bytes, holder));
  if (blocks.length === 0) {
    return data;
  }
  const text = stringify(data);
  return {
    content: [{ type: "text", text }, ...blocks],
    structuredContent: Array.isArray(data) ? undefined : JSON.parse(text),
    isError: data.isError === true,
  };
}
