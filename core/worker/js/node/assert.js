// node:assert

import assert from "assert/build/assert.js";
import { restoreNames } from "../runtime/properties.js";

export const { AssertionError, deepEqual, deepStrictEqual, doesNotMatch, doesNotReject } = assert;
export const { doesNotThrow, equal, fail, ifError, match, notDeepEqual } = assert;
export const { notDeepStrictEqual, notEqual, notStrictEqual, ok, rejects } = assert;
export const { strict, strictEqual, throws } = assert;
restoreNames({ AssertionError, throws });

export default assert;
