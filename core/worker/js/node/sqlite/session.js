// Sessions, which record changes, and the applying of what they recorded.

import { register, unregister } from "../../modules/sqlite-callbacks.js";
import { constants } from "./constants.js";
import { attempt, invalidState, sqlite } from "./native.js";
import { checkInternal, mustBe, readOptions } from "./values.js";

/** @typedef {import("./connection.js").Connection} Connection */

export class Session {
  #connection;

  /** @type {import("./native.js").Handle | undefined} */
  #session;

  /**
   * @param {symbol} key
   * @param {Connection} connection
   * @param {unknown} options
   */
  constructor(key, connection, options) {
    checkInternal(key);
    const { db, table } = readOptions(options, { table: "", db: "main" });
    this.#connection = connection;
    this.#session = attempt(sqlite.sqliteStartSession, connection.handle, db, table);
  }

  get #handle() {
    void this.#connection.handle;
    if (this.#session === undefined) {
      throw invalidState("session is not open");
    }
    return this.#session;
  }

  changeset() {
    return attempt(sqlite.sqliteChangeset, this.#handle, 0);
  }

  patchset() {
    return attempt(sqlite.sqliteChangeset, this.#handle, 1);
  }

  close() {
    this.#connection.checkIdle("close a session of the database");
    sqlite.sqliteEnd(this.#handle);
    this.#session = undefined;
  }

  [Symbol.dispose]() {
    if (this.#connection.isOpen && this.#session !== undefined) {
      this.close();
    }
  }
}

/** @type {(connection: Connection, changeset: unknown, options: unknown) => boolean} */
export function applyChangeset(connection, changeset, options) {
  if (!(changeset instanceof Uint8Array)) {
    throw mustBe("changeset", "a Uint8Array");
  }

  const { filter, onConflict } = readOptions(options, {
    onConflict: /** @type {(kind: number) => unknown} */ (() => constants.SQLITE_CHANGESET_ABORT),
    filter: /** @type {(table: string) => unknown} */ (() => true),
  });
  const id = register(connection, (subject) => {
    const answer = typeof subject === "string" ? Number(!!filter(subject)) : onConflict(subject);
    return Number.isInteger(answer) ? answer : -1;
  });
  try {
    return attempt(sqlite.sqliteApplyChangeset, connection.handle, changeset, id) === 1;
  } finally {
    unregister(connection, id);
  }
}
