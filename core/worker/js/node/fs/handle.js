// An open file. It reads through a descriptor of its own, and writes through the daemon.

import { concatBytes, viewBytes } from "../../runtime/bytes.js";
import { withCallSite } from "../../runtime/errors.js";
import { lazy, native } from "../../runtime/native.js";
import { during, underWay } from "../../runtime/pending.js";
import { self } from "../../runtime/script.js";
import {
  CHUNK_BYTES,
  argumentError,
  broker,
  isShared,
  readInto,
  readOptions,
  systemError,
} from "./broker.js";
import { descriptors } from "./descriptors.js";
import { Stats, constants } from "./stats.js";

const MAX_OPEN_FILES = 256;
const STREAM_CHUNK_BYTES = 1 << 16;

let openFiles = 0;
let lastDescriptor = 2;

/** The daemon has closed its side of what earlier scripts of this sandbox left open. */
function closeLeftovers() {
  for (const { handle, taskId } of descriptors.values()) {
    if (taskId === self.taskId) {
      break;
    }
    handle.end(true).catch(() => {});
  }
}

/**
 * @param {string | number} flags as Node takes them
 * @returns {string[] | undefined} the daemon's flags, or nothing for reading only
 */
export function parseFlags(flags) {
  if (typeof flags === "number") {
    const { O_RDWR, O_WRONLY, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
    const bits = {
      read: O_RDWR,
      create: O_CREAT,
      exclusive: O_EXCL,
      truncate: O_TRUNC,
      append: O_APPEND,
    };
    const names = Object.entries(bits)
      .filter(([, bit]) => flags & bit)
      .map(([name]) => name);
    return flags & (O_WRONLY | O_RDWR | O_CREAT) ? names : undefined;
  }

  const [, mode, exclusive, plus] =
    /^([rwa])(x?)(\+?)$/.exec(flags.replace("s", "").replace(/^x(.)/, "$1x")) ?? [];
  if (mode === undefined) {
    throw argumentError(
      "ERR_INVALID_ARG_VALUE",
      `The argument 'flags' is invalid. Received '${flags}'`,
    );
  }
  const base = { r: [], w: ["create", "truncate"], a: ["create", "append"] }[mode] ?? [];
  return mode === "r" && !plus
    ? undefined
    : [...base, ...(exclusive ? ["exclusive"] : []), ...(plus ? ["read"] : [])];
}

/**
 * @param {unknown} data
 * @param {string | null} [encoding]
 * @returns {Uint8Array}
 */
export function toBytes(data, encoding) {
  if (typeof data === "string") {
    return !encoding || /^utf-?8$/i.test(encoding)
      ? native.encodeUtf8(data)
      : lazy("node-buffer").Buffer.from(data, encoding);
  }
  if (!ArrayBuffer.isView(data)) {
    throw argumentError(
      "ERR_INVALID_ARG_TYPE",
      'The "data" argument must be a string, a Buffer or a typed array, or an iterable of them',
    );
  }
  return /** @type {Uint8Array} */ (viewBytes(data));
}

/**
 * @param {any} data
 * @returns {Iterable<unknown> | AsyncIterable<unknown>}
 */
export function toChunks(data) {
  const isSeries =
    typeof data === "object" &&
    !ArrayBuffer.isView(data) &&
    (data?.[Symbol.asyncIterator] || data?.[Symbol.iterator]);
  return isSeries ? data : [data];
}

/**
 * @param {Uint8Array} bytes
 * @param {string | null} [encoding]
 */
function fromBytes(bytes, encoding) {
  const text = encoding && /^utf-?8$/i.test(encoding) ? native.decodeUtf8(bytes) : undefined;
  if (text !== undefined) {
    return text;
  }
  const buffer = lazy("node-buffer").Buffer.from(
    /** @type {ArrayBuffer} */ (bytes.buffer),
    bytes.byteOffset,
    bytes.length,
  );
  return encoding ? buffer.toString(encoding) : buffer;
}

/** @param {Date | number | string} time a date, or seconds */
const toSeconds = (time) => (time instanceof Date ? time.getTime() / 1000 : Number(time));

export class FileHandle {
  #path;
  #opened;
  #appends;
  #position = 0;

  /** @type {import("../../runtime/pending.js").Active} Nameless, since leaving it open loses nothing. */
  #writable = { activity: { kind: "file" } };

  /**
   * @param {string} path
   * @param {{handle?: number, fd?: number} & import("./stats.js").Status} opened
   * @param {boolean} appends
   */
  constructor(path, opened, appends) {
    this.#path = path;
    this.#opened = opened;
    this.#appends = appends;
    this.fd = ++lastDescriptor;
    descriptors.set(this.fd, { handle: this, path, taskId: self.taskId });
    if (opened.handle !== undefined) {
      underWay.add(this.#writable);
    }
  }

  /**
   * @param {string} path
   * @param {string[] | undefined} flags
   * @param {{attempt?: import("./broker.js").Attempt, mode?: number}} [options]
   */
  static async open(path, flags, { attempt = { syscall: "open", path }, mode } = {}) {
    closeLeftovers();
    if (openFiles >= MAX_OPEN_FILES) {
      throw systemError(
        "EMFILE",
        attempt,
        `A run may have ${MAX_OPEN_FILES} files open. Close some.`,
      );
    }
    openFiles++;
    try {
      const opened = await broker(flags ? "open" : "read", { path, flags, mode }, attempt);
      return new FileHandle(path, opened, flags?.includes("append") ?? false);
    } catch (error) {
      openFiles--;
      throw error;
    }
  }

  /**
   * @param {"fd" | "handle"} means
   * @param {string} syscall
   */
  #get(means, syscall) {
    const value = this.fd < 0 ? undefined : this.#opened[means];
    if (value === undefined) {
      throw systemError("EBADF", { syscall });
    }
    return value;
  }

  /**
   * @param {string} syscall
   * @param {object} changes
   */
  #adjust(syscall, changes) {
    return withCallSite(async () => {
      const handle = this.#get("handle", syscall);
      const status = await broker("adjust", { handle, ...changes }, { syscall });
      await this.#follow(status);
      return status;
    });
  }

  /**
   * To keep the original for undo, the daemon may have made a change in a copy, which now has the
   * file's place. Then each handle that reads the original moves to the copy, if it may read that.
   * @param {{ino: number}} file as it is now
   */
  async #follow({ ino }) {
    const original = this.#opened.ino;
    if (ino === original) {
      return;
    }
    for (const { handle } of [...descriptors.values()]) {
      const opened = handle.#opened;
      if (
        opened.ino === original &&
        opened.fd !== undefined &&
        isShared(handle.#path) === isShared(this.#path)
      ) {
        const copy = await broker(
          "reopen",
          { handle: this.#opened.handle },
          { syscall: "open" },
        ).catch(() => {});
        if (copy && handle.fd >= 0) {
          [opened.fd, copy.fd] = [copy.fd, opened.fd];
          opened.ino = ino;
        }
        if (copy) {
          native.close(copy.fd);
        }
      }
    }
    this.#opened.ino = ino;
  }

  /**
   * @param {Uint8Array} bytes
   * @param {number | bigint | null} [position]
   */
  #read(bytes, position) {
    const isCurrent = (position ?? -1) < 0;
    const length = readInto(
      this.#get("fd", "read"),
      isCurrent ? this.#position : Number(position),
      bytes,
    );
    this.#position += isCurrent ? length : 0;
    return length;
  }

  /**
   * All the pieces are sent before any is awaited, so that writes keep their order.
   * @param {Uint8Array} bytes
   * @param {unknown} [given] a position
   */
  async #write(bytes, given) {
    const handle = this.#get("handle", "write");
    const start =
      typeof given === "number" && given >= 0
        ? given
        : (this.#position += bytes.length) - bytes.length;
    const pieces = [];
    for (let done = 0; done < bytes.length; done += CHUNK_BYTES) {
      const position = this.#appends ? undefined : start + done;
      pieces.push(
        broker(
          "write",
          { handle, position },
          { syscall: "write" },
          bytes.subarray(done, done + CHUNK_BYTES),
        ),
      );
    }
    const file = (await Promise.all(pieces)).at(-1);
    if (file && file.ino !== this.#opened.ino) {
      await this.#follow(file);
    }
    return bytes.length;
  }

  /** @param {...any} args (buffer, offset, length, position), (buffer, options) or (options) */
  async read(...args) {
    const given = ArrayBuffer.isView(args[0]) ? args.shift() : undefined;
    const options =
      typeof args[0] === "object" && args[0] !== null
        ? args[0]
        : { offset: args[0], length: args[1], position: args[2] };
    const buffer = given ?? options.buffer ?? lazy("node-buffer").Buffer.alloc(16384);
    const rest = toBytes(buffer).subarray(options.offset ?? 0);
    return {
      bytesRead: this.#read(rest.subarray(0, options.length ?? undefined), options.position),
      buffer,
    };
  }

  /** @type {(buffers: Uint8Array[], position?: number) => Promise<{bytesRead: number, buffers: Uint8Array[]}>} */
  async readv(buffers, position) {
    let bytesRead = 0;
    for (const buffer of buffers) {
      bytesRead += this.#read(
        toBytes(buffer),
        typeof position === "number" ? position + bytesRead : null,
      );
    }
    return { bytesRead, buffers };
  }

  /** @type {(buffer: any, ...args: any[]) => Promise<{bytesWritten: number, buffer: any}>} */
  write(buffer, ...args) {
    return withCallSite(async () => {
      if (typeof buffer === "string") {
        return { bytesWritten: await this.#write(toBytes(buffer, args[1]), args[0]), buffer };
      }
      const options =
        typeof args[0] === "object" && args[0] !== null
          ? args[0]
          : { offset: args[0], length: args[1], position: args[2] };
      const bytes = toBytes(buffer)
        .subarray(options.offset ?? 0)
        .subarray(0, options.length ?? undefined);
      return { bytesWritten: await this.#write(bytes, options.position), buffer };
    });
  }

  /** @type {(buffers: Uint8Array[], position?: number) => Promise<{bytesWritten: number, buffers: Uint8Array[]}>} */
  async writev(buffers, position) {
    // A view of a small array would make the engine give it a buffer first.
    const pieces = buffers.map((each) => (each instanceof Uint8Array ? each : toBytes(each)));
    return { bytesWritten: await this.#write(concatBytes(pieces), position), buffers };
  }

  /** @type {(data: unknown, options?: unknown) => Promise<void>} */
  writeFile(data, options) {
    return withCallSite(() =>
      during({ kind: "file", name: this.#path, isFed: () => true }, async () => {
        for await (const chunk of toChunks(data)) {
          await this.#write(toBytes(chunk, readOptions(options).encoding));
        }
      }),
    );
  }

  /** @type {(data: unknown, options?: unknown) => Promise<void>} */
  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  /** @param {unknown} [options] */
  async readFile(options) {
    const { size } =
      this.#opened.size === undefined || this.#position > 0 ? await this.stat() : this.#opened;
    const bytes = new Uint8Array(Math.max(size - this.#position, 0));
    const known = bytes.subarray(0, this.#read(bytes));
    const more = [...this.chunks()];
    return fromBytes(
      more.length > 0 ? concatBytes([known, ...more]) : known,
      readOptions(options).encoding,
    );
  }

  /** The rest of the file, a piece at a time. */
  *chunks(pieceBytes = STREAM_CHUNK_BYTES) {
    while (readInto(this.#get("fd", "read"), this.#position, new Uint8Array(1)) > 0) {
      const piece = new Uint8Array(pieceBytes);
      yield piece.subarray(0, this.#read(piece));
    }
  }

  readableWebStream() {
    return lazy("streams").ReadableStream.from(this.chunks());
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return new (lazy("file-streams").ReadStream)(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return new (lazy("file-streams").WriteStream)(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  readLines(options) {
    const input = this.createReadStream(options);
    const lines = lazy("node-readline").createInterface({ input });
    const events = lines[Symbol.asyncIterator]();

    // Unlike Node's, it loses no line to a loop that starts late, and closes when one is left.
    return Object.assign(lines, {
      async *[Symbol.asyncIterator]() {
        try {
          yield* events;
        } finally {
          await new Promise((resolve) => input.close(resolve));
        }
      },
    });
  }

  async stat() {
    if (this.#opened.handle !== undefined || this.fd < 0) {
      return new Stats(await this.#adjust("fstat", {}));
    }
    const now = await broker("stat", { path: this.#path }, { syscall: "fstat" }).catch(
      () => undefined,
    );
    return new Stats(now?.ino === this.#opened.ino ? now : this.#opened);
  }

  async truncate(length = 0) {
    await this.#adjust("ftruncate", { length: Math.max(length, 0) });
  }

  /** @type {(accessed: Date | number | string, modified: Date | number | string) => Promise<void>} */
  async utimes(accessed, modified) {
    await this.#adjust("futime", { accessed: toSeconds(accessed), modified: toSeconds(modified) });
  }

  async sync() {
    if (this.#opened.handle !== undefined) {
      await this.#adjust("fsync", { sync: true });
    }
  }

  datasync() {
    return this.sync();
  }

  close() {
    return this.end(false);
  }

  /**
   * Not Node's: with `discard`, a file that was opened as whole is dropped.
   * @param {boolean} discard
   */
  async end(discard) {
    const { fd, handle } = this.#opened;
    if (this.fd < 0) {
      return;
    }
    descriptors.delete(this.fd);
    underWay.delete(this.#writable);
    this.fd = -1;
    openFiles--;
    if (fd !== undefined) {
      native.close(fd);
    }
    if (handle !== undefined) {
      await broker("close", { handle, discard }, { syscall: "close", path: this.#path });
    }
  }
}
