// node:util/types, which asks the engine and so is not misled by prototypes or tags.

import { native } from "../runtime/native.js";
import { defaultOf } from "../runtime/properties.js";
import * as exported from "./util-types.js";

/** @param {...string} classes */
const is =
  (...classes) =>
  (/** @type {unknown} */ value) =>
    classes.includes(native.classOf(value) ?? "");

/** @param {RegExp} pattern */
const isFunctionOf = (pattern) => (/** @type {any} */ value) =>
  typeof value === "function" && pattern.test(value[Symbol.toStringTag] ?? "");

export const isAnyArrayBuffer = is("ArrayBuffer", "SharedArrayBuffer");
export const isArgumentsObject = is("Arguments");
export const isArrayBuffer = is("ArrayBuffer");
export const isArrayBufferView = ArrayBuffer.isView;
export const isAsyncFunction = isFunctionOf(/^Async/);
export const isBigInt64Array = is("BigInt64Array");
export const isBigIntObject = is("BigInt");
export const isBigUint64Array = is("BigUint64Array");
export const isBooleanObject = is("Boolean");
export const isBoxedPrimitive = is("BigInt", "Boolean", "Number", "String", "Symbol");
export const isDataView = is("DataView");
export const isDate = is("Date");
export const isFloat32Array = is("Float32Array");
export const isFloat64Array = is("Float64Array");
export const isGeneratorFunction = isFunctionOf(/Generator/);
export const isGeneratorObject = is("Generator", "AsyncGenerator");
export const isInt16Array = is("Int16Array");
export const isInt32Array = is("Int32Array");
export const isInt8Array = is("Int8Array");
export const isMap = is("Map");
export const isMapIterator = is("Map Iterator");
export const isNumberObject = is("Number");
export const isPromise = is("Promise");
export const isProxy = is("Proxy");
export const isRegExp = is("RegExp");
export const isSet = is("Set");
export const isSetIterator = is("Set Iterator");
export const isSharedArrayBuffer = is("SharedArrayBuffer");
export const isStringObject = is("String");
export const isSymbolObject = is("Symbol");
export const isUint16Array = is("Uint16Array");
export const isUint32Array = is("Uint32Array");
export const isUint8Array = is("Uint8Array");
export const isUint8ClampedArray = is("Uint8ClampedArray");
export const isWeakMap = is("WeakMap");
export const isWeakSet = is("WeakSet");

/** @param {unknown} value */
export const isNativeError = (value) => (native.classOf(value) ?? "").endsWith("Error");

/** @param {unknown} value */
export const isTypedArray = (value) => isArrayBufferView(value) && !isDataView(value);

export default defaultOf(exported);
