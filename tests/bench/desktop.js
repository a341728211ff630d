// Times the window from its start until it has drawn its list of runs, on Xvfb without a GPU.

import { setTimeout as sleep } from "node:timers/promises";
import { Desktop } from "../e2e/support/desktop.js";
import { Home, tool, until } from "../e2e/support/home.js";
import { duration, fillHistory, fillTools, race, row, time, watchIdle } from "./support.js";

// The green of a completed run's icon.
const COMPLETED = "#1B8553";

const home = new Home();
const desktop = await Desktop.open(home);
const client = await home.connect();
const hasDrawn = () =>
  until(() => desktop.hasColor(COMPLETED, "60x40+230+165"), "the list is drawn");

async function open() {
  const app = desktop.launch();
  const ms = await time(hasDrawn);
  await app.stop();
  return ms;
}

try {
  await client.eval(tool("return 1;"));
  row("Opening it, until the runs are drawn", duration((await race({ open }, 7)).open));

  await fillTools(client, 1000);
  fillHistory(home, 100_000);
  row("With 1,000 tools and 100,000 runs", duration((await race({ open }, 7)).open));

  const app = desktop.launch();
  await hasDrawn();
  await sleep(20_000);
  row("Open and idle", await watchIdle([app.pid], 10));
} finally {
  await home.close();
}
