// One opening of a database, which its statements and sessions share.

import { unregister } from "../../modules/sqlite-callbacks.js";
import { attempt, invalidState, sqlite } from "./native.js";

export class Connection {
  /** @type {import("./native.js").Handle | undefined} */
  #handle;

  /** Changes whenever all statements end. */
  generation = 0;

  /** How many of its callbacks are running. */
  depth = 0;

  /** @type {Set<number>} */
  callbackIds = new Set();

  /** @param {{path: string, readOnly: boolean, timeout: number}} [settings] none for one that is closed */
  constructor(settings) {
    if (settings) {
      const { path, readOnly, timeout } = settings;
      this.#handle = attempt(sqlite.sqliteOpen, path, Number(readOnly), timeout);
    }
  }

  get isOpen() {
    return this.#handle !== undefined;
  }

  get handle() {
    if (this.#handle === undefined) {
      throw invalidState("database is not open");
    }
    return this.#handle;
  }

  /**
   * SQLite would go on using what a callback has freed.
   * @param {string} action
   */
  checkIdle(action) {
    if (this.depth > 0) {
      throw invalidState(`cannot ${action} while one of its callbacks is running`);
    }
  }

  close() {
    const { handle } = this;
    this.checkIdle("close the database");
    this.#handle = undefined;
    this.generation++;
    try {
      attempt(sqlite.sqliteClose, handle);
    } finally {
      this.callbackIds.forEach((id) => unregister(this, id));
    }
  }
}
