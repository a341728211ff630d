// backup(), which copies a database in steps and lets the tool run between them.

import { continueSoon } from "../../runtime/timers.js";
import { Connection } from "./connection.js";
import { DEFAULT_TIMEOUT_MS, DatabaseSync, connectionOf } from "./database.js";
import { attempt, sqlite } from "./native.js";
import { mustBe, readOptions, toLocation } from "./values.js";

const DEFAULTS = {
  rate: 100,
  source: "main",
  target: "main",
  progress: /** @type {(state: {totalPages: number, remainingPages: number}) => void} */ (() => {}),
};

/** @type {(from: Connection, path: string, options: typeof DEFAULTS) => Promise<number>} */
async function copy(from, path, { rate, source, target, progress }) {
  const to = new Connection({ path, readOnly: false, timeout: DEFAULT_TIMEOUT_MS });
  let run;
  try {
    run = attempt(sqlite.sqliteStartBackup, from.handle, source, to.handle, target);
    for (;;) {
      await new Promise(continueSoon);

      // Closing the source has ended the backup.
      void from.handle;
      const remainingPages = attempt(sqlite.sqliteStepBackup, run, rate || DEFAULTS.rate);
      const totalPages = sqlite.sqliteBackupSize(run);
      if (remainingPages === 0) {
        return totalPages;
      }
      progress({ totalPages, remainingPages });
    }
  } finally {
    if (run) {
      sqlite.sqliteEnd(run);
    }
    to.close();
  }
}

/** @type {(db: unknown, path: unknown, options?: unknown) => Promise<number>} */
export function backup(db, path, options) {
  if (!(db instanceof DatabaseSync)) {
    throw mustBe("sourceDb", "an object");
  }

  const from = connectionOf(db);
  void from.handle;
  return copy(from, toLocation(path, "destination"), readOptions(options, DEFAULTS));
}
