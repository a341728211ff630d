// From a lock to its image: each tarball is fetched, checked and unpacked in memory.

import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { tool } from "@deeptask/sandbox";
import { unpackTar } from "modern-tar";
import { ImageWriter, ROOT, readAll, refusal, request } from "sunaba:service";
import { download, invalid } from "./registry.js";

const AHEAD = 8;
const CHUNK_BYTES = 2 ** 20;
const MAX_UNPACKED_MB = 300;

/** Nothing reads these at run time, and they are often most of a package. */
const UNUSED = /\.(d\.[cm]?ts|[cm]?[jt]s\.map|flow)$/;

/**
 * @param {string} method
 * @param {object} params
 * @param {Uint8Array} [data]
 */
const call = (method, params, data) =>
  request(`packages.${method}`, params, data).catch(({ code, message }) => {
    throw refusal(code, message);
  });

/**
 * @param {Uint8Array} bytes
 * @param {string} integrity
 */
function matches(bytes, integrity) {
  const [hash, digest] = integrity.split(/[-?]/);
  return createHash(hash).update(bytes).digest("base64") === digest;
}

/**
 * One from the cache is checked too, so nothing rests on who wrote it.
 * @param {string} key
 * @param {import("./lock.js").Locked} locked
 * @param {import("./main.js").Settings} settings
 */
async function getTarball(key, { tarball, integrity }, { token, mayDownload }) {
  const file = await call("read", { token, integrity });
  const cached = file.fd === undefined ? undefined : readAll(file);
  if (cached && matches(cached, integrity)) {
    return cached;
  }
  if (!mayDownload) {
    throw invalid(
      `${key} is not on this machine, and the user has turned downloads off, with packages.enabled.`,
    );
  }

  const bytes = await download(tarball, "*/*");
  if (!bytes || !matches(bytes, integrity)) {
    throw invalid(
      bytes
        ? `The download of ${key} fails its integrity check, so it was not used.`
        : `The registry no longer has ${key}.`,
    );
  }
  for (let position = 0; position < bytes.length; position += CHUNK_BYTES) {
    await call(
      "write",
      { token, integrity, position },
      bytes.subarray(position, position + CHUNK_BYTES),
    );
  }
  return bytes;
}

/**
 * Whatever the top folder is called, it is dropped. So are links, and names that would leave it.
 * @param {string} key
 * @param {Uint8Array} tarball
 */
async function unpack(key, tarball) {
  try {
    const entries = await unpackTar(
      gunzipSync(tarball, { maxOutputLength: MAX_UNPACKED_MB * 2 ** 20 }),
    );
    return new Map(
      entries.flatMap(({ header: { name, type }, data = new Uint8Array() }) => {
        const parts = name.split("/").filter((part) => part !== "" && part !== ".");
        return type === "file" && parts.length > 1 && !parts.includes("..") && !UNUSED.test(name)
          ? [[`/${parts.slice(1).join("/")}`, data]]
          : [];
      }),
    );
  } catch (error) {
    const isLarge = Object(error).code === "ERR_BUFFER_TOO_LARGE";
    throw invalid(
      `${key} cannot be unpacked: ${isLarge ? `a package may hold ${MAX_UNPACKED_MB} MB` : Object(error).message}.`,
    );
  }
}

/**
 * @template T, U
 * @param {Record<string, T>} object
 * @param {(value: T) => U} change
 */
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/**
 * @param {import("./lock.js").Lock} lock
 * @param {import("./main.js").Settings} settings
 */
export async function buildImage({ tree, imports, required, refused = {} }, settings) {
  const writer = new ImageWriter((position, bytes) =>
    call("write", { token: settings.token, position }, bytes),
  );
  const entries = Object.entries(tree);
  /** @type {Promise<Uint8Array>[]} */
  const tarballs = [];

  for (const [i, [key, { name, dependencies }]] of entries.entries()) {
    for (const entry of entries.slice(i + tarballs.length, i + AHEAD)) {
      tarballs.push(getTarball(...entry, settings));
      tarballs.at(-1)?.catch(() => {});
    }

    tool.progress(entries.length + i + 1, 2 * entries.length + 1, `Fetching ${key}`);
    const files = await unpack(key, /** @type {Uint8Array} */ (await tarballs.shift()));
    await writer.addPackage(
      `${ROOT}/${key}`,
      { name, dependencies: mapValues(dependencies, (each) => `${ROOT}/${each}`) },
      files,
    );
  }

  await writer.finish(
    mapValues(imports, ([key, subpath]) => [`${ROOT}/${key}`, subpath]),
    required,
    refused,
  );
}
