// What createTagStore() gives: template tags over the statements that were used last.

import { nodeError } from "../../runtime/node-errors.js";
import { isFinalized } from "./statement.js";

/** @typedef {(strings: readonly string[], ...values: unknown[]) => unknown} Tag */

export class SQLTagStore {
  #db;
  #capacity;

  /** @type {Map<string, import("./statement.js").StatementSync>} the oldest first */
  #statements = new Map();

  /**
   * @param {import("./database.js").DatabaseSync} db
   * @param {number} capacity
   */
  constructor(db, capacity) {
    this.#db = db;
    this.#capacity = capacity;
  }

  get capacity() {
    return this.#capacity;
  }

  get db() {
    return this.#db;
  }

  get size() {
    return this.#statements.size;
  }

  /** @param {readonly string[]} strings */
  #find(strings) {
    if (!Array.isArray(strings)) {
      const message = "First argument must be an array of strings (template literal).";
      throw nodeError("ERR_INVALID_ARG_TYPE", message, TypeError);
    }

    const sql = strings.join("?");
    const known = this.#statements.get(sql);
    const statement = known && !isFinalized(known) ? known : this.#db.prepare(sql);
    this.#statements.delete(sql);
    this.#statements.set(sql, statement);
    if (this.#statements.size > this.#capacity) {
      const [oldest] = this.#statements.keys();
      this.#statements.delete(oldest);
    }
    return statement;
  }

  // The empty object keeps a first value from being taken for named parameters.

  /** @type {Tag} */
  all(strings, ...values) {
    return this.#find(strings).all({}, ...values);
  }

  /** @type {Tag} */
  get(strings, ...values) {
    return this.#find(strings).get({}, ...values);
  }

  /** @type {Tag} */
  iterate(strings, ...values) {
    return this.#find(strings).iterate({}, ...values);
  }

  /** @type {Tag} */
  run(strings, ...values) {
    return this.#find(strings).run({}, ...values);
  }

  clear() {
    this.#statements.clear();
  }
}
