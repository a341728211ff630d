// Servers on loopback, and a private authority for their certificates.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

/** Makes an authority, and a certificate from it for `names`, such as "DNS:a.test". */
export function makeCertificate(folder, names) {
  fs.mkdirSync(folder, { recursive: true });
  const request = (...args) =>
    execFileSync(
      "openssl",
      [
        "req",
        "-x509",
        "-nodes",
        "-days",
        "2",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:prime256v1",
        ...args,
      ],
      { cwd: folder, stdio: "pipe" },
    );

  request("-subj", "/CN=Test authority", "-keyout", "ca.key", "-out", "ca.pem");
  request(
    ...[
      "-subj",
      "/CN=Test server",
      "-keyout",
      "key.pem",
      "-out",
      "cert.pem",
      "-CA",
      "ca.pem",
      "-CAkey",
      "ca.key",
    ],
    ...["-addext", `subjectAltName=${names.join(",")}`, "-addext", "basicConstraints=CA:FALSE"],
  );
  const read = (name) => fs.readFileSync(path.join(folder, name));
  return { caFile: path.join(folder, "ca.pem"), key: read("key.pem"), cert: read("cert.pem") };
}

/** Starts `server`, and records its connections and requests. */
export async function listen(server, port = 0, host = "127.0.0.1") {
  const sockets = new Set();
  const site = {
    requests: [],
    connections: 0,
    close() {
      sockets.forEach((socket) => socket.destroy());
      server.close();
    },
  };
  server.on("connection", (socket) => {
    site.connections++;
    sockets.add(socket);
  });
  server.prependListener("request", (request) => site.requests.push(request));
  await once(server.listen(port, host), "listening");
  site.port = server.address().port;
  return site;
}

export async function readBody(request) {
  const chunks = [];
  for await (const chunk of request) {
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
