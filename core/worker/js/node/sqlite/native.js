// The C side of node:sqlite, and its failures as Node words them.

import { rethrow } from "../../modules/sqlite-callbacks.js";
import { refusal } from "../../runtime/errors.js";
import { native, parse } from "../../runtime/native.js";
import { nodeError } from "../../runtime/node-errors.js";

/**
 * @typedef {object} Handle
 * @typedef {number | bigint | string | ArrayBufferView | undefined} Value undefined is NULL
 *
 * Flags are 0 or 1. A function that fails throws JSON, which attempt() reads.
 * @typedef {object} Natives
 * @property {(path: string, readOnly: number, timeoutMs: number) => Handle} sqliteOpen
 * @property {(db: Handle) => void} sqliteClose Also ends its statements, sessions and backups.
 * @property {(db: Handle, sql: string) => void} sqliteExec
 * @property {(db: Handle, option: number, isOn: number) => void} sqliteConfigure
 * @property {(db: Handle, limit: number, value: number) => number} sqliteLimit -1 only reads.
 * @property {(db: Handle) => number} sqliteIsTransaction
 * @property {(db: Handle, name: string) => string | undefined} sqliteLocation
 * @property {(db: Handle, asBigInt: number) => number | bigint} sqliteChanges
 * @property {(db: Handle, asBigInt: number) => number | bigint} sqliteLastRowid
 * @property {(part: Handle) => void} sqliteEnd Ends a statement, a session or a backup.
 * @property {(db: Handle, sql: string) => Handle | undefined} sqlitePrepare
 * @property {(statement: Handle, index: number, value: Value) => void} sqliteBind
 * @property {(statement: Handle) => number} sqliteStep The row's length, or 0 at the end.
 * @property {(statement: Handle, unbinds: number) => void} sqliteReset
 * @property {(statement: Handle, index: number, asBigInt: number) => Value} sqliteColumn
 * @property {(statement: Handle, kind: number) => number} sqliteCount Of columns or parameters.
 * @property {(statement: Handle, kind: number, index: number) => string | undefined} sqliteName
 * @property {(statement: Handle, isExpanded: number) => string} sqliteSource
 * @property {(db: Handle, name: string, length: number, flags: number, id: number) => void} sqliteFunction
 * @property {(db: Handle, name: string, length: number, flags: number, id: number, isWindow: number) => void} sqliteAggregate
 * @property {(db: Handle, id: number) => void} sqliteAuthorize 0 removes the authorizer.
 * @property {(db: Handle, changeset: Uint8Array, id: number) => number} sqliteApplyChangeset
 *   Calls back with a table's name to filter, and with a number for a conflict.
 * @property {(db: Handle, name: string) => Uint8Array} sqliteSerialize
 * @property {(db: Handle, name: string, image: Uint8Array) => void} sqliteDeserialize Ends its statements.
 * @property {(db: Handle, name: string, table: string) => Handle} sqliteStartSession
 * @property {(session: Handle, isPatchset: number) => Uint8Array} sqliteChangeset
 * @property {(db: Handle, name: string, target: Handle, targetName: string) => Handle} sqliteStartBackup
 * @property {(backup: Handle, pages: number) => number} sqliteStepBackup The pages that are left.
 * @property {(backup: Handle) => number} sqliteBackupSize
 */

export const sqlite = /** @type {Natives} */ (/** @type {unknown} */ (native));

/** The kinds for sqliteCount() and sqliteName(). */
export const Kind = { COLUMN: 0, PARAMETER: 1, ORIGIN: 2, TABLE: 3, DATABASE: 4, TYPE: 5 };

/** The results for which the daemon's refusal is the cause: BUSY, READONLY, IOERR, FULL, CANTOPEN. */
const OF_FILES = [5, 8, 10, 13, 14];

/** @type {(message: string, errcode?: number, errstr?: string) => Error} */
export const sqliteError = (message, errcode = 1, errstr = "SQL logic error") =>
  Object.assign(nodeError("ERR_SQLITE_ERROR", message), { errcode, errstr });

/** @param {string} message */
export const invalidState = (message) => nodeError("ERR_INVALID_STATE", message);

/** @param {string} json */
function toError(json) {
  const { message, errcode, errstr, cause, reason } = parse(json);
  if (cause === undefined || !OF_FILES.includes(errcode & 0xff)) {
    return sqliteError(message, errcode, errstr);
  }
  if (!/^E[A-Z]+$/.test(cause)) {
    return refusal(cause, reason);
  }
  const detail = reason || (cause === "EBUSY" || cause === "ENOENT" ? "" : cause);
  return sqliteError(detail ? `${message}. ${detail}` : message, errcode, errstr);
}

/**
 * Calls a native function that can fail, or can call back.
 * @template {(...args: any[]) => any} F
 * @param {F} func
 * @param {Parameters<F>} args
 * @returns {ReturnType<F>}
 */
export function attempt(func, ...args) {
  let result;
  try {
    result = func(...args);
  } catch (error) {
    rethrow();
    const { message } = /** @type {Error} */ (error);
    throw message.startsWith("{") ? toError(message) : error;
  }
  rethrow();
  return result;
}
