// Gives a test file a network of its own, with only loopback in it. There it can
// use ports 80 and 443, and be the only name server.

import { spawnSync } from "node:child_process";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

/** Outside, runs the test file again inside, and exits. */
export function enterPrivateNetwork() {
  if (process.env.SUNABA_PRIVATE_NETWORK) {
    return;
  }

  const folder = fs.mkdtempSync(path.join(tmpdir(), "sunaba-network-"));
  const files = { "resolv.conf": "nameserver 127.0.0.1\n", "nsswitch.conf": "hosts: dns\n" };
  const mounts = Object.entries(files).flatMap(([name, text]) => {
    fs.writeFileSync(path.join(folder, name), text);
    return ["--ro-bind", path.join(folder, name), fs.realpathSync(`/etc/${name}`)];
  });

  const { status } = spawnSync(
    "bwrap",
    [
      ...["--dev-bind", "/", "/", ...mounts, "--unshare-net", "--die-with-parent"],
      ...["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"],
      ...["--setenv", "SUNABA_PRIVATE_NETWORK", "1", process.execPath, process.argv[1]],
    ],
    { stdio: "inherit" },
  );
  fs.rmSync(folder, { recursive: true });
  process.exit(status ?? 1);
}

/**
 * `lookUp(name)` gives one IPv4 address or several, undefined for a name that does not exist,
 * or null to leave the query unanswered.
 */
export async function startNameServer(lookUp) {
  const socket = dgram.createSocket("udp4");
  const queries = [];

  socket.on("message", (query, peer) => {
    const labels = [];
    let end = 12;
    for (; query[end] > 0; end += query[end] + 1) {
      labels.push(query.toString("latin1", end + 1, end + 1 + query[end]));
    }
    const name = labels.join(".").toLowerCase();
    const wantsAddress = query.readUInt16BE(end + 1) === 1;
    const found = wantsAddress ? lookUp(name) : undefined;
    const addresses = [found ?? []].flat();
    queries.push(name);
    if (found === null) {
      return;
    }

    const header = [
      query[0],
      query[1],
      0x81,
      wantsAddress && !found ? 0x83 : 0x80,
      0,
      1,
      0,
      addresses.length,
      0,
      0,
      0,
      0,
    ];
    const answer = addresses.flatMap((address) => [
      0xc0,
      12,
      0,
      1,
      0,
      1,
      0,
      0,
      0,
      0,
      0,
      4,
      ...address.split(".").map(Number),
    ]);
    socket.send(
      Buffer.from([...header, ...query.subarray(12, end + 5), ...answer]),
      peer.port,
      peer.address,
    );
  });

  await once(socket.bind(53, "127.0.0.1"), "listening");
  return { queries, close: () => socket.close() };
}
