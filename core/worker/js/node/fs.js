// node:fs. Only its promises work; each other method names the one to use.

import promises from "./fs-promises.js";
import { Dirent, Stats, constants } from "./fs/stats.js";

/**
 * @param {string} name
 * @param {string} [replacement]
 */
function absent(name, replacement = name.replace(/Sync$/, "")) {
  return () => {
    const message = `fs.${name}() is not available. Use: import { ${replacement} } from "node:fs/promises", and await ${replacement}()`;
    throw Object.assign(new Error(message), { code: "ERR_METHOD_NOT_IMPLEMENTED" });
  };
}

export { Dirent, Stats, constants, promises };
export const accessSync = absent("accessSync");
export const appendFileSync = absent("appendFileSync");
export const chmodSync = absent("chmodSync");
export const closeSync = absent("closeSync", "open");
export const copyFileSync = absent("copyFileSync");
export const cpSync = absent("cpSync");
export const createReadStream = absent("createReadStream", "open");
export const createWriteStream = absent("createWriteStream", "writeFile");
export const existsSync = absent("existsSync", "access");
export const lstatSync = absent("lstatSync");
export const mkdirSync = absent("mkdirSync");
export const mkdtempSync = absent("mkdtempSync");
export const openSync = absent("openSync");
export const readFileSync = absent("readFileSync");
export const readSync = absent("readSync", "open");
export const readdirSync = absent("readdirSync");
export const realpathSync = absent("realpathSync");
export const renameSync = absent("renameSync");
export const rmSync = absent("rmSync");
export const rmdirSync = absent("rmdirSync");
export const statSync = absent("statSync");
export const truncateSync = absent("truncateSync");
export const unlinkSync = absent("unlinkSync");
export const utimesSync = absent("utimesSync");
export const writeFileSync = absent("writeFileSync");
export const writeSync = absent("writeSync", "open");

const names = Object.keys(promises).filter((name) => name !== "constants");

export default {
  ...Object.fromEntries(
    names.flatMap((name) => [name, `${name}Sync`]).map((name) => [name, absent(name)]),
  ),
  ...{ closeSync, createReadStream, createWriteStream, existsSync, readSync, writeSync },
  ...{ Dirent, Stats, constants, promises },
};
