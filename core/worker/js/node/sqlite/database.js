// DatabaseSync.

import { nodeError } from "../../runtime/node-errors.js";
import { Connection } from "./connection.js";
import { defineAggregate, defineFunction, setAuthorizer } from "./functions.js";
import { attempt, invalidState, sqlite } from "./native.js";
import { Session, applyChangeset } from "./session.js";
import { STATEMENT_DEFAULTS, StatementSync } from "./statement.js";
import { SQLTagStore } from "./tag-store.js";
import { INTERNAL, check, mustBe, readOptions, toLocation } from "./values.js";

/** Node's is 0. Here other runs use the same files, at times that no tool chooses. */
export const DEFAULT_TIMEOUT_MS = 5000;

const DEFAULTS = {
  open: true,
  readOnly: false,
  enableForeignKeyConstraints: true,
  enableDoubleQuotedStringLiterals: false,
  allowExtension: false,
  timeout: DEFAULT_TIMEOUT_MS,
  defensive: true,
  limits: /** @type {Record<string, number | undefined>} */ ({}),
};

/** SQLITE_DBCONFIG_… */
const Option = { ENABLE_FKEY: 1002, DEFENSIVE: 1010, DQS_DML: 1013, DQS_DDL: 1014 };

/** In the order of SQLITE_LIMIT_… */
const LIMITS = (
  "length sqlLength column exprDepth compoundSelect vdbeOp functionArg attach likePatternLength " +
  "variableNumber triggerDepth"
).split(" ");
const MAX_LIMIT = 2 ** 31 - 1;

/** @type {(value: unknown, name: string) => number} */
function toLimit(value, name) {
  const limit = Number(value === Infinity ? MAX_LIMIT : check(value, name, "integer"));
  if (limit < 0) {
    throw nodeError("ERR_OUT_OF_RANGE", `The "${name}" argument must be non-negative.`, RangeError);
  }
  return limit;
}

const noExtensions = () =>
  invalidState(
    "extension loading is not allowed: a tool cannot load native code. FTS5, R*Tree, JSON and the " +
      "math functions are built in, and function() adds your own.",
  );

/** @type {(db: DatabaseSync) => Connection} */
export let connectionOf;

export class DatabaseSync {
  #connection = new Connection();
  #path;
  #options;
  #statementOptions;

  /** @type {Record<string, number> | undefined} */
  #limits;

  /**
   * @param {unknown} path
   * @param {unknown} [options]
   */
  constructor(path, options) {
    this.#path = toLocation(path, "path");
    this.#options = readOptions(options, DEFAULTS);
    this.#statementOptions = readOptions(options, STATEMENT_DEFAULTS);
    if (this.#options.open) {
      this.open();
    }
  }

  static {
    connectionOf = (db) => db.#connection;
  }

  /** The connection, which must be open. */
  get #live() {
    void this.#connection.handle;
    return this.#connection;
  }

  /** @type {(option: number, isOn: boolean) => void} */
  #configure(option, isOn) {
    attempt(sqlite.sqliteConfigure, this.#connection.handle, option, Number(isOn));
  }

  open() {
    if (this.isOpen) {
      throw invalidState("database is already open");
    }

    const options = this.#options;
    const limits = LIMITS.map((name) =>
      options.limits[name] === undefined
        ? -1
        : toLimit(options.limits[name], `options.limits.${name}`),
    );
    this.#connection = new Connection({ ...options, path: this.#path });
    this.#configure(Option.DQS_DML, options.enableDoubleQuotedStringLiterals);
    this.#configure(Option.DQS_DDL, options.enableDoubleQuotedStringLiterals);
    this.#configure(Option.ENABLE_FKEY, options.enableForeignKeyConstraints);
    this.#configure(Option.DEFENSIVE, options.defensive);
    limits.forEach((value, id) => sqlite.sqliteLimit(this.#connection.handle, id, value));
  }

  close() {
    this.#connection.close();
  }

  [Symbol.dispose]() {
    if (this.isOpen) {
      this.close();
    }
  }

  get isOpen() {
    return this.#connection.isOpen;
  }

  get isTransaction() {
    return sqlite.sqliteIsTransaction(this.#connection.handle) === 1;
  }

  get limits() {
    if (!this.#limits) {
      const limits = (this.#limits = {});
      LIMITS.forEach((name, id) =>
        Object.defineProperty(limits, name, {
          enumerable: true,
          get: () => sqlite.sqliteLimit(this.#connection.handle, id, -1),
          set: (value) => {
            sqlite.sqliteLimit(this.#connection.handle, id, toLimit(value, name));
          },
        }),
      );
    }
    return this.#limits;
  }

  /** @param {string} sql */
  exec(sql) {
    attempt(sqlite.sqliteExec, this.#connection.handle, check(sql, "sql", "string"));
  }

  /**
   * @param {string} sql
   * @param {unknown} [options]
   */
  prepare(sql, options) {
    const defaults = this.#statementOptions;
    return new StatementSync(
      INTERNAL,
      this.#live,
      check(sql, "sql", "string"),
      options === undefined ? { ...defaults } : readOptions(options, defaults),
    );
  }

  createTagStore(capacity = 1000) {
    void this.#live;
    return new SQLTagStore(this, capacity);
  }

  location(name = "main") {
    return sqlite.sqliteLocation(this.#connection.handle, check(name, "dbName", "string")) || null;
  }

  /** @type {(name: string, ...rest: any[]) => void} [options, ]function */
  function(name, ...rest) {
    const [options, func] = rest.length < 2 ? [undefined, rest[0]] : rest;
    defineFunction(this.#live, name, options, func);
  }

  /** @type {(name: string, options: unknown) => void} */
  aggregate(name, options) {
    defineAggregate(this.#live, name, options);
  }

  /** @param {((...args: any[]) => number) | null} authorizer */
  setAuthorizer(authorizer) {
    setAuthorizer(this.#live, authorizer);
  }

  /** @param {unknown} [options] */
  createSession(options) {
    return new Session(INTERNAL, this.#live, options);
  }

  /** @type {(changeset: unknown, options?: unknown) => boolean} */
  applyChangeset(changeset, options) {
    return applyChangeset(this.#live, changeset, options);
  }

  serialize(name = "main") {
    return attempt(
      sqlite.sqliteSerialize,
      this.#connection.handle,
      check(name, "dbName", "string"),
    );
  }

  /** @type {(image: unknown, options?: unknown) => void} */
  deserialize(image, options) {
    const connection = this.#live;
    if (!(image instanceof Uint8Array)) {
      throw mustBe("buffer", "a Uint8Array");
    }
    if (image.length === 0) {
      throw nodeError(
        "ERR_INVALID_ARG_VALUE",
        'The "buffer" argument must not be empty.',
        TypeError,
      );
    }

    const { dbName } = readOptions(options, { dbName: "main" });
    connection.checkIdle("replace the database");
    connection.generation++;
    attempt(sqlite.sqliteDeserialize, connection.handle, dbName, image);
  }

  /** @param {boolean} isOn */
  enableDefensive(isOn) {
    this.#configure(Option.DEFENSIVE, check(isOn, "active", "boolean"));
  }

  /** @param {boolean} isOn */
  enableLoadExtension(isOn) {
    if (check(isOn, "allow", "boolean")) {
      throw noExtensions();
    }
  }

  loadExtension() {
    throw noExtensions();
  }
}
