// Debian's mail and database servers, each on a port of loopback, in a folder of the test's own.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { tmpdir, userInfo } from "node:os";
import path from "node:path";
import { execute, until } from "../e2e/support/home.js";
import { freePort } from "../e2e/support/http.js";

export const PASSWORD = "correct horse";

/** PostgreSQL and Dovecot's mail processes refuse to run as root. */
const USER = process.getuid() === 0 ? "nobody" : userInfo().username;
const id = (option) => execFileSync("id", [option, USER], { encoding: "utf8" }).trim();
const [uid, gid, group] = [Number(id("-u")), Number(id("-g")), id("-gn")];

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = net.connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy())));
    socket.on("error", () => resolve(false));
  });

export class Servers {
  #folder = fs.mkdtempSync(path.join(tmpdir(), "sunaba-servers-"));
  #options = { uid, gid, cwd: this.#folder, env: { PATH: process.env.PATH, HOME: this.#folder } };
  #stops = [];

  constructor({ cert, key }) {
    fs.chownSync(this.#folder, uid, gid);
    this.#write("cert.pem", cert);
    this.#write("key.pem", key);
  }

  #write(name, content) {
    const file = path.join(this.#folder, name);
    fs.writeFileSync(file, content, { mode: 0o600 });
    fs.chownSync(file, uid, gid);
    return file;
  }

  async #start(command, args, isReady) {
    const child = spawn(command, args, this.#options);
    const exited = once(child, "exit");
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    this.#stops.push(() => (child.kill("SIGINT"), exited));
    await until(() => (assert.equal(child.exitCode, null, log), isReady(log)), `${command} is up`);
  }

  async smtp() {
    const port = await freePort();
    const script = fs.readFileSync(new URL("smtp-server.py", import.meta.url));
    const args = [this.#write("smtp-server.py", script), this.#folder, String(port), PASSWORD];
    await this.#start("/usr/bin/python3", args, () => isListening(port));
    return port;
  }

  /** Serves what smtp() has delivered. */
  async imap() {
    const [folder, port] = [this.#folder, await freePort()];
    const version = execFileSync("/usr/sbin/dovecot", ["--version"], { encoding: "utf8" });
    const ofVersion = version.startsWith("2.3")
      ? `mail_location = maildir:${folder}/Maildir
         ssl_cert = <${folder}/cert.pem
         ssl_key = <${folder}/key.pem
         passdb {
           driver = passwd-file
           args = ${folder}/users
         }
         userdb {
           driver = passwd-file
           args = ${folder}/users
         }`
      : `dovecot_config_version = 2.4.0
         dovecot_storage_version = 2.4.0
         mail_driver = maildir
         mail_path = ${folder}/Maildir
         ssl_server_cert_file = ${folder}/cert.pem
         ssl_server_key_file = ${folder}/key.pem
         passdb passwd-file {
           passwd_file_path = ${folder}/users
         }
         userdb passwd-file {
           passwd_file_path = ${folder}/users
         }`;
    this.#write("users", `alice:{PLAIN}${PASSWORD}:${uid}:${gid}::${folder}\n`);
    const config = this.#write(
      "dovecot.conf",
      `${ofVersion}
       base_dir = ${folder}/run
       state_dir = ${folder}/state
       log_path = ${folder}/dovecot.log
       protocols = imap
       listen = 127.0.0.1
       first_valid_uid = 1
       default_internal_user = ${USER}
       default_internal_group = ${group}
       default_login_user = ${USER}
       service anvil {
         chroot =
       }
       service imap-login {
         chroot =
         inet_listener imap {
           port = ${port}
         }
         inet_listener imaps {
           port = 0
         }
       }\n`,
    );
    await this.#start("/usr/sbin/dovecot", ["-F", "-c", config], () => isListening(port));
    return port;
  }

  /** Takes only TLS. */
  async postgres() {
    const [folder, port] = [this.#folder, await freePort()];
    const bin = `/usr/lib/postgresql/${Math.max(...fs.readdirSync("/usr/lib/postgresql"))}/bin`;
    const data = ["-D", `${folder}/database`];
    const login = ["-U", "alice", "--pwfile", this.#write("password", PASSWORD)];
    const made = await execute(
      `${bin}/initdb`,
      [...data, ...login, "--no-sync", "--no-locale", "-E", "UTF8", "-A", "scram-sha-256"],
      this.#options,
    );
    assert.equal(made.status, 0, made.stderr);

    const settings = {
      ...{ port, listen_addresses: "127.0.0.1", unix_socket_directories: "", fsync: "off" },
      ...{ ssl: "on", ssl_cert_file: `${folder}/cert.pem`, ssl_key_file: `${folder}/key.pem` },
      hba_file: this.#write("hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256\n"),
    };
    const args = Object.entries(settings).flatMap((pair) => ["-c", pair.join("=")]);
    await this.#start(`${bin}/postgres`, [...data, ...args], (log) => /ready to accept/.test(log));
    return port;
  }

  async close() {
    await Promise.all(this.#stops.map((stop) => stop()));
    fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
