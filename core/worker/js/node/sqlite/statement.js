// StatementSync.

import { nodeError } from "../../runtime/node-errors.js";
import { Kind, attempt, invalidState, sqlite } from "./native.js";
import { check, checkInternal, fromSqlite, isStorable, overflows } from "./values.js";

/** @typedef {import("./native.js").Handle} Handle */

export const STATEMENT_DEFAULTS = {
  readBigInts: false,
  returnArrays: false,
  allowBareNamedParameters: true,
  allowUnknownNamedParameters: false,
};

const ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

/** @type {(handle: Handle, index: number, value: any) => void} */
function bind(handle, index, value) {
  if (!isStorable(value)) {
    const message = `Provided value cannot be bound to SQLite parameter ${index}.`;
    throw nodeError("ERR_INVALID_ARG_TYPE", message, TypeError);
  }
  if (overflows(value)) {
    throw nodeError("ERR_INVALID_ARG_VALUE", "BigInt value is too large to bind.", TypeError);
  }
  attempt(sqlite.sqliteBind, handle, index, value ?? undefined);
}

/** @type {(statement: StatementSync) => boolean} */
export let isFinalized;

export class StatementSync {
  #connection;
  #generation;
  #statement;
  #options;

  /** @type {(string | undefined)[]} by index, from 1 */
  #parameters = [undefined];

  /** @type {Map<string, number> | undefined} */
  #bareNames;

  /** Counts its runs, so that an iterator can tell that another has begun. */
  #round = 0;
  #isStepping = false;

  /**
   * @param {symbol} key
   * @param {import("./connection.js").Connection} connection
   * @param {string} sql
   * @param {typeof STATEMENT_DEFAULTS} options
   */
  constructor(key, connection, sql, options) {
    checkInternal(key);
    const statement = attempt(sqlite.sqlitePrepare, connection.handle, sql);
    this.#connection = connection;
    this.#generation = connection.generation;
    this.#statement = statement;
    this.#options = options;
    for (let i = 1; statement && i <= sqlite.sqliteCount(statement, Kind.PARAMETER); i++) {
      this.#parameters.push(sqlite.sqliteName(statement, Kind.PARAMETER, i));
    }
  }

  static {
    isFinalized = (statement) => statement.#generation !== statement.#connection.generation;
  }

  get #handle() {
    if (this.#statement === undefined || isFinalized(this)) {
      throw invalidState("statement has been finalized");
    }
    return this.#statement;
  }

  /**
   * A function that a statement calls must not step or reset that statement.
   * @param {(handle: Handle, flag: number) => any} func
   */
  #advance(func, flag = 0) {
    if (this.#isStepping) {
      throw invalidState("statement is already running");
    }
    this.#isStepping = true;
    try {
      return attempt(func, this.#handle, flag);
    } finally {
      this.#isStepping = false;
    }
  }

  #listBareNames() {
    const indexes = new Map();
    this.#parameters.forEach((name, index) => {
      const bare = name?.slice(1);
      if (name !== undefined && indexes.has(bare)) {
        throw invalidState(
          `Cannot create bare named parameter '${bare}' because of conflicting names ` +
            `'${this.#parameters[indexes.get(bare)]}' and '${name}'.`,
        );
      }
      indexes.set(bare, index);
    });
    return indexes;
  }

  /** @param {object} named */
  #bindNamed(named) {
    const { allowBareNamedParameters, allowUnknownNamedParameters } = this.#options;
    const bare = allowBareNamedParameters ? (this.#bareNames ??= this.#listBareNames()) : undefined;
    for (const [name, value] of Object.entries(named)) {
      const exact = this.#parameters.indexOf(name);
      const index = exact > 0 ? exact : bare?.get(name);
      if (index !== undefined) {
        bind(this.#handle, index, value);
      } else if (!allowUnknownNamedParameters) {
        throw invalidState(`Unknown named parameter '${name}'`);
      }
    }
  }

  /** @param {unknown[]} args */
  #start(args) {
    this.#advance(sqlite.sqliteReset, 1);
    this.#round++;

    const [first] = args;
    const hasNamed = Object(first) === first && !ArrayBuffer.isView(first);
    if (hasNamed) {
      this.#bindNamed(Object(first));
    }
    for (let i = Number(hasNamed), index = 1; i < args.length; i++, index++) {
      while ((this.#parameters[index]?.[0] ?? "?") !== "?") {
        index++;
      }
      bind(this.#handle, index, args[i]);
    }
  }

  /**
   * Read after a step, since a change of the schema can change them.
   * @param {number} length
   */
  #readNames(length) {
    const names = [];
    for (let i = 0; i < length && !this.#options.returnArrays; i++) {
      names.push(String(sqlite.sqliteName(this.#handle, Kind.COLUMN, i)));
    }
    return names;
  }

  /** @type {(length: number, names: string[]) => object} */
  #readRow(length, names) {
    const handle = this.#handle;
    const { readBigInts } = this.#options;
    const row = names.length > 0 ? Object.create(null) : [];
    for (let i = 0; i < length; i++) {
      const value = sqlite.sqliteColumn(handle, i, Number(readBigInts));
      row[names.length > 0 ? names[i] : i] = fromSqlite(value, readBigInts);
    }
    return row;
  }

  /** @param {...unknown} args */
  all(...args) {
    this.#start(args);
    try {
      const rows = [];
      for (let length, names; (length = this.#advance(sqlite.sqliteStep)) > 0;) {
        rows.push(this.#readRow(length, (names ??= this.#readNames(length))));
      }
      return rows;
    } finally {
      this.#advance(sqlite.sqliteReset);
    }
  }

  /** @param {...unknown} args */
  get(...args) {
    this.#start(args);
    try {
      const length = this.#advance(sqlite.sqliteStep);
      return length > 0 ? this.#readRow(length, this.#readNames(length)) : undefined;
    } finally {
      this.#advance(sqlite.sqliteReset);
    }
  }

  /** @param {...unknown} args */
  run(...args) {
    this.#start(args);
    if (this.#advance(sqlite.sqliteStep) > 0) {
      this.#advance(sqlite.sqliteReset);
    }

    const db = this.#connection.handle;
    const asBigInt = Number(this.#options.readBigInts);
    const [changes, rowid] = [
      sqlite.sqliteChanges(db, asBigInt),
      sqlite.sqliteLastRowid(db, asBigInt),
    ];
    return { changes, lastInsertRowid: asBigInt ? rowid : Number(rowid) };
  }

  /** @param {...unknown} args */
  iterate(...args) {
    this.#start(args);
    const round = this.#round;
    let isDone = false;

    /** @type {string[] | undefined} */
    let names;

    const finish = () => {
      if (!isDone && round === this.#round) {
        isDone = true;
        this.#advance(sqlite.sqliteReset);
      }
      return { __proto__: null, done: (isDone = true), value: null };
    };

    const next = () => {
      if (!isDone && round !== this.#round) {
        throw invalidState(
          "iterator was invalidated by calling get(), all(), run(), or iterate() on the backing statement",
        );
      }
      try {
        const length = isDone ? 0 : this.#advance(sqlite.sqliteStep);
        const value = length > 0 && this.#readRow(length, (names ??= this.#readNames(length)));
        return value ? { __proto__: null, done: false, value } : finish();
      } catch (error) {
        // for…of does not call return() after this, and the statement may hold a lock.
        finish();
        throw error;
      }
    };

    return Object.create({ __proto__: ITERATOR_PROTOTYPE, next, return: finish });
  }

  columns() {
    const handle = this.#handle;
    return Array.from({ length: sqlite.sqliteCount(handle, Kind.COLUMN) }, (_, i) => {
      const read = (/** @type {number} */ kind) => sqlite.sqliteName(handle, kind, i) ?? null;
      return {
        __proto__: null,
        column: read(Kind.ORIGIN),
        database: read(Kind.DATABASE),
        name: read(Kind.COLUMN),
        table: read(Kind.TABLE),
        type: read(Kind.TYPE),
      };
    });
  }

  get sourceSQL() {
    return attempt(sqlite.sqliteSource, this.#handle, 0);
  }

  get expandedSQL() {
    return attempt(sqlite.sqliteSource, this.#handle, 1);
  }

  /** @type {(name: keyof typeof STATEMENT_DEFAULTS, isOn: boolean, argument?: string) => void} */
  #set(name, isOn, argument = name) {
    void this.#handle;
    this.#options[name] = check(isOn, argument, "boolean");
  }

  /** @param {boolean} isOn */
  setAllowBareNamedParameters(isOn) {
    this.#set("allowBareNamedParameters", isOn);
  }

  /** @param {boolean} isOn */
  setAllowUnknownNamedParameters(isOn) {
    this.#set("allowUnknownNamedParameters", isOn, "enabled");
  }

  /** @param {boolean} isOn */
  setReadBigInts(isOn) {
    this.#set("readBigInts", isOn);
  }

  /** @param {boolean} isOn */
  setReturnArrays(isOn) {
    this.#set("returnArrays", isOn);
  }
}
