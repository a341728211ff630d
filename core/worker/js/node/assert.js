// node:assert

import published from "assert/build/assert.js";

const assert = /** @type {typeof import("node:assert")} */ (published);

export const { AssertionError, deepEqual, deepStrictEqual, doesNotMatch, doesNotReject } = assert;
export const { doesNotThrow, equal, fail, ifError, match, notDeepEqual } = assert;
export const { notDeepStrictEqual, notEqual, notStrictEqual, ok, rejects } = assert;
export const { strict, strictEqual, throws } = assert;
export default assert;
