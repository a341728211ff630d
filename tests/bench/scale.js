// Times the same work at a usual size and at ten times that.

import assert from "node:assert/strict";
import { Home, fileTool, tool } from "../e2e/support/home.js";
import { duration, fillHistory, fillTools, race, row } from "./support.js";

const ADD = tool("return { sum: input.a + 2 };", { name: "add" });
const add = async (client, a = 1) =>
  assert.deepEqual(await client.ok("add", { a }), { sum: a + 2 });

/** `prepare` gets a home with a client, and a size, and returns the work. */
async function grow(work, size, prepare) {
  const homes = [new Home(), new Home()];
  const ready = async (home, count) => {
    const client = await home.connect();
    await client.install(ADD);
    return prepare(home, client, count);
  };
  const { usual, large } = await race(
    { usual: await ready(homes[0], size), large: await ready(homes[1], 10 * size) },
    7,
  );
  row(work, `${duration(usual)}; ${duration(large)}`);
  await Promise.all(homes.map((home) => home.close()));
}

await grow("A search and a call, among 100 tools; 1,000", 100, async (home, client, count) => {
  await fillTools(client, count);
  return async () => {
    assert.ok(
      (await client.ok("list_more_tools", { query: `tool_${count - 1}` })).tools.length > 0,
    );
    await add(client);
  };
});

await grow(
  "A call and a page of history, among 10,000 runs; 100,000",
  10_000,
  (home, client, count) => {
    fillHistory(home, count);
    return async () => {
      await add(client);
      assert.equal((await client.ok("list_tasks", { limit: 20 })).tasks.length, 20);
    };
  },
);

await grow("Writing a file, among 5,000; 50,000", 5000, async (home, client, count) => {
  for (let i = 0; i < count; i++) {
    home.place(`/Documents/${i % 100}/${i}`, "x");
  }
  await client.install(
    fileTool("await fs.writeFile('/Documents/new', 'x'); return {};", {
      name: "write",
      fsWriteEnabled: true,
    }),
  );
  return () => client.ok("write");
});

await grow("A call from each of 8 clients at once; 80", 8, async (home, client, count) => {
  const clients = await Promise.all(Array.from({ length: count }, () => home.connect()));
  return () => Promise.all(clients.map(add));
});

await grow("An argument of 3 MB; 30 MB", 3e6, async (home, client, count) => {
  const json = JSON.stringify({ text: "sand ".repeat(count / 5) });
  await client.install(
    tool("return { length: input.text.length };", { name: "measure", memoryLimit: 512 }),
  );
  return async () =>
    assert.deepEqual((await client.callRaw("measure", json)).structuredContent, { length: count });
});
