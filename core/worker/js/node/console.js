import { console } from "../runtime/console.js";

export { Console } from "../modules/console-class.js";
export const { assert, clear, count, countReset, debug, dir, dirxml, error, group } = console;
export const { groupCollapsed, groupEnd, info, log, table, time, timeEnd, timeLog } = console;
export const { trace, warn } = console;
export default console;
