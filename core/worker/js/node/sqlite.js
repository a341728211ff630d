// node:sqlite, on the distribution's SQLite. ../../sqlite has the C side.

import { defaultOf } from "../runtime/properties.js";
import * as exported from "./sqlite.js";

export { backup } from "./sqlite/backup.js";
export { constants } from "./sqlite/constants.js";
export { DatabaseSync } from "./sqlite/database.js";
export { Session } from "./sqlite/session.js";
export { StatementSync } from "./sqlite/statement.js";

export default defaultOf(exported);
