// A home whose daemon has a wall clock that the test sets.

import fs from "node:fs";
import path from "node:path";
import { BUILD, Home, isAlive, tool, until } from "../../../tests/e2e/support/home.js";

export class ClockedHome extends Home {
  #clock = this.file("clock", Buffer.alloc(8));

  constructor(time) {
    super();
    Object.assign(this.env, {
      LD_PRELOAD: path.join(BUILD, "tests/unit/clock.so"),
      SUNABA_TEST_CLOCK: this.#clock,
      ASAN_OPTIONS: `${this.env.ASAN_OPTIONS}:verify_asan_link_order=0`,
    });
    this.setClock(time);
  }

  static at(t, time) {
    const home = new ClockedHome(time);
    t.after(() => home.close());
    return home;
  }

  setClock(time) {
    const shift = BigInt64Array.of(BigInt(Date.parse(time) - Date.now()));
    fs.writeFileSync(this.#clock, shift, { flag: "r+" });
    this.daemons().forEach((pid) => process.kill(pid, "SIGURG"));
  }

  install(body, metadata) {
    return this.ok("install", this.file("tool.mjs", tool(body, metadata)));
  }

  async add(name, cron, ...options) {
    return (await this.json("schedule", "add", name, cron, "--tz", "UTC", ...options)).scheduleId;
  }

  async schedule(id) {
    const { schedules } = await this.json("schedule", "list");
    return schedules.find(({ scheduleId }) => scheduleId === id);
  }

  /** The schedule, once `check` holds for it. */
  when(id, check) {
    return until(async () => {
      const schedule = await this.schedule(id);
      return check(schedule) && schedule;
    }, `${check}`);
  }

  /** The run that was fired at a time that starts with `prefix`, once it has ended. */
  async ended(id, prefix = "") {
    const check = ({ lastRun }) =>
      lastRun?.firedAt.startsWith(prefix) && lastRun.status !== "running";
    return (await this.when(id, check)).lastRun;
  }

  async runs(name) {
    return (await this.json("history", name)).tasks;
  }

  async kill(pid = this.daemons()[0]) {
    process.kill(pid, "SIGKILL");
    await until(() => !isAlive(pid), "the daemon is dead");
  }
}
