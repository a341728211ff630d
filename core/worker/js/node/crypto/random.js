// Random values, and the comparison of secrets.

import { viewBytes } from "../../runtime/bytes.js";
import { native } from "../../runtime/native.js";
import {
  checkFunction,
  checkInteger,
  invalidType,
  nodeError,
  outOfRange,
} from "../../runtime/node-errors.js";
import { toBuffer } from "./encoding.js";
import { callBack, openssl } from "./openssl.js";

const MAX_BYTES = 2 ** 31 - 1;
const INTEGER_BYTES = 6;
const INTEGER_LIMIT = 2 ** (8 * INTEGER_BYTES);

const HEX_DIGITS = native.encodeUtf8("0123456789abcdef");

/** Version 4: each x is any digit, and y is one of 8, 9, a and b. */
const UUID_PATTERN = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
const uuid = native.encodeUtf8(UUID_PATTERN);

/** Spares small values a system call each. */
const pool = new Uint8Array(1024);
let taken = pool.length;

function randomByte() {
  if (taken === pool.length) {
    openssl.fillRandom(pool);
    taken = 0;
  }
  return pool[taken++];
}

/** @type {(bytes: number) => number} */
const randomNumber = (bytes) => (bytes === 0 ? 0 : randomNumber(bytes - 1) * 256 + randomByte());

/** @type {(value: unknown, name: string) => Uint8Array} */
function requireBytes(value, name) {
  const bytes = viewBytes(value);
  if (!bytes) {
    throw invalidType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
  }
  return bytes;
}

/**
 * @template T
 * @param {T} value
 * @param {Function} [callback]
 */
function deliver(value, callback) {
  if (callback === undefined) {
    return value;
  }
  checkFunction(callback);
  callBack(callback, () => [value]);
}

/** @type {(size: number, callback?: Function) => Buffer | undefined} */
export function randomBytes(size, callback) {
  const length = checkInteger(
    typeof size === "number" ? Math.trunc(size) : size,
    "size",
    0,
    MAX_BYTES,
  );
  return deliver(toBuffer(randomFillSync(new Uint8Array(length))), callback);
}

/**
 * @template T
 * @param {T} buffer
 * @param {number} [offset] in elements
 * @param {number} [size] in elements
 */
export function randomFillSync(buffer, offset = 0, size = undefined) {
  const bytes = requireBytes(buffer, "buf");
  const unit = Object(buffer).BYTES_PER_ELEMENT ?? 1;
  const left = bytes.length / unit - checkInteger(offset, "offset", 0, bytes.length / unit);
  const count = checkInteger(size ?? left, "size", 0, left);
  openssl.fillRandom(bytes.subarray(offset * unit, (offset + count) * unit));
  return buffer;
}

/** @type {(buffer: unknown, ...rest: any[]) => void} */
export function randomFill(buffer, ...rest) {
  const callback = rest.pop();
  checkFunction(callback);
  deliver(randomFillSync(buffer, rest[0], rest[1]), callback);
}

/** @type {(min: number, max?: any, callback?: Function) => number | undefined} */
export function randomInt(min, max, callback) {
  if (max === undefined || typeof max === "function") {
    [min, max, callback] = [0, min, max];
  }
  for (const [name, value] of Object.entries({ min, max })) {
    if (!Number.isSafeInteger(value)) {
      throw invalidType(name, "a safe integer", value);
    }
  }

  const range = max - min;
  if (range <= 0) {
    throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  }
  if (range >= INTEGER_LIMIT) {
    throw outOfRange("max - min", `<= ${INTEGER_LIMIT - 1}`, range);
  }

  // A draw from the last, partial run of the range would favour small results.
  let draw;
  do {
    draw = randomNumber(INTEGER_BYTES);
  } while (draw >= INTEGER_LIMIT - (INTEGER_LIMIT % range));
  return deliver(min + (draw % range), callback);
}

export function randomUUID() {
  for (let i = 0; i < uuid.length; i++) {
    if (UUID_PATTERN[i] === "x") {
      uuid[i] = HEX_DIGITS[randomByte() & 15];
    } else if (UUID_PATTERN[i] === "y") {
      uuid[i] = HEX_DIGITS[8 + (randomByte() & 3)];
    }
  }
  return /** @type {string} */ (native.decodeUtf8(uuid));
}

/**
 * @template T
 * @param {T} array
 */
export function getRandomValues(array) {
  if (!ArrayBuffer.isView(array) || !/int\d/i.test(Object(array)[Symbol.toStringTag])) {
    throw new DOMException(
      "The data argument must be an integer-type TypedArray",
      "TypeMismatchError",
    );
  }
  if (array.byteLength > 65536) {
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  }
  openssl.fillRandom(array);
  return array;
}

/** @type {(a: unknown, b: unknown) => boolean} */
export function timingSafeEqual(a, b) {
  const first = requireBytes(a, "buf1");
  const second = requireBytes(b, "buf2");
  if (first.length !== second.length) {
    const message = "Input buffers must have the same byte length";
    throw nodeError("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", message, RangeError);
  }
  return openssl.equalInConstantTime(first, second) === 1;
}
