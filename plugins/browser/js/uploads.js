// Copies the tool's files to where Chromium can read them.

import { createReadStream } from "node:fs";
import { basename } from "node:path";

/** As SB_MAX_FRAME_DATA_BYTES. */
const PIECE_BYTES = 1 << 20;

let lastUpload = 0;

/** @type {(host: import("./main.js").Host, paths: string[]) => Promise<string[]>} */
export async function stageUploads(host, paths) {
  const staged = [];
  for (const path of paths) {
    const params = { upload: ++lastUpload, name: basename(path) };
    for await (const data of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
      await host.call("browser.append", params, { data });
    }

    // An empty file is made here.
    staged.push((await host.call("browser.append", params)).path);
  }
  return staged;
}
