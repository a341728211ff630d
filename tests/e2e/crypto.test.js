// node:crypto, compared with Node 24's and exchanging keys and messages with it.

import assert from "node:assert/strict";
import { createCipheriv, createHash, createHmac, X509Certificate } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { testBothWays } from "./support/interop.js";
import { testAgainstNode24 } from "./support/node24.js";
import { makeCertificate } from "./support/servers.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const IMPORTS = `
  import crypto, { constants, createHash, createHmac, createCipheriv, createDecipheriv, createPrivateKey, createPublicKey } from "node:crypto";
  const bytes = (length) => Buffer.from(Array.from({ length }, (_, i) => i * 7));
  const hex = (value) => Buffer.from(value).toString("hex");
  const unhex = (text) => Buffer.from(text, "hex");
  const failure = (work) => { try { work(); return "no error"; } catch (error) { return [error.name, error.code, error.message]; } };
  const codes = (...works) => works.map((work) => [failure(work)].flat().slice(0, 2));
  const PEM = { publicKeyEncoding: { type: "spki", format: "pem" }, privateKeyEncoding: { type: "pkcs8", format: "pem" } };
  const pair = (type, options) => crypto.generateKeyPairSync(type, { modulusLength: 1024, namedCurve: "P-256", ...options });`;

const run = (body, metadata) => client.value(tool(body, metadata, IMPORTS));

const SNIPPETS = {
  hashes: `
    const names = ["md5", "sha1", "SHA256", "sha-256", "RSA-SHA256", "sha384", "sha512", "sha512-256", "sha3-256", "blake2b512", "ripemd160"];
    const first = createHash("sha256").update("a");
    const second = first.copy().update("b");
    return [names.map((name) => createHash(name).update("砂\\ud800\\0").update(new Uint16Array([1, 2])).update("ff", "hex").digest("hex")),
      ["base64", "base64url", "latin1", "buffer", undefined].map((encoding) => createHash("md5").digest(encoding)),
      first.digest("hex"), second.digest("hex"), [0, 5, 200].map((outputLength) => createHash("shake256", { outputLength }).digest("hex")),
      crypto.hash("sha1", "a"), crypto.hash("sha1", bytes(3), "base64"), crypto.hash("sha1", "", "buffer"),
      ["md5", "sha256", "RSA-SHA1", "md4"].map((name) => crypto.getHashes().includes(name)),
      ["aes-256-gcm", "chacha20-poly1305", "AES-256-CBC"].map((name) => crypto.getCiphers().includes(name)), crypto.getCurves().includes("secp256k1")];`,
  HMAC: `
    const spent = createHmac("sha1", "k");
    return [["", "key", bytes(200), crypto.createSecretKey("6b", "hex"), new ArrayBuffer(2)].map((key) => createHmac("sha256", key).update("a").update(bytes(0)).digest("hex")),
      spent.digest("base64"), spent.digest("hex"), failure(() => spent.update("a"))];`,
  "the errors of hashes": `
    const spent = createHash("sha1");
    spent.digest();
    return [[() => spent.digest(), () => spent.update("a"), () => spent.copy(), () => createHash("nope"), () => createHmac("nope", "k"), () => createHash(),
      () => createHash("sha1").update(5), () => createHash("sha1").update()].map(failure),
      codes(() => createHmac("sha1"), () => createHash("sha1", { outputLength: 3 }))];`,
  "random values": `
    const part = crypto.randomFillSync(new Uint32Array(40), 10, 20);
    const later = (work, ...args) => new Promise((resolve) => work(...args, (error, value) => resolve([error, value.length ?? value])));
    const uuids = Array.from({ length: 500 }, () => crypto.randomUUID());
    return [[...part].map((value) => value !== 0), crypto.randomBytes(0), new Set(crypto.randomBytes(100000)).size,
      [...new Set(Array.from({ length: 500 }, () => crypto.randomInt(-2, 3)))].sort(), new Set(uuids).size,
      uuids.every((id) => /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/.test(id)),
      await later(crypto.randomBytes, 3), await later(crypto.randomInt, 1), await later(crypto.randomFill, bytes(4), 1),
      codes(() => crypto.randomBytes(-1), () => crypto.randomBytes("3"), () => crypto.randomInt(3, 3), () => crypto.randomInt(0.5), () => crypto.randomInt(2 ** 48),
        () => crypto.randomFillSync(bytes(2), 1, 2))];`,
  timingSafeEqual: `
    return [crypto.timingSafeEqual(bytes(3), bytes(3)), crypto.timingSafeEqual(bytes(3), Buffer.alloc(3)),
      failure(() => crypto.timingSafeEqual(bytes(3), bytes(4))), codes(() => crypto.timingSafeEqual("a", "a"))];`,
  "key derivation": `
    const { promisify } = await import("node:util");
    return [[crypto.pbkdf2Sync("", "", 1, 20, "sha1"), await promisify(crypto.pbkdf2)("p", bytes(3), 100, 70, "sha512"),
      await promisify(crypto.scrypt)("p", "s", 16), crypto.scryptSync("", "", 8, { N: 16, r: 1, p: 2 }), crypto.scryptSync("p", "s", 0),
      crypto.scryptSync("p", "s", 8, { cost: 32768, maxmem: 64 << 20 }),
      crypto.hkdfSync("sha256", "", "", "", 8), await promisify(crypto.hkdf)("sha512", crypto.createSecretKey(bytes(9)), "s", "i", 99)].map((key) => [Buffer.isBuffer(key), hex(key)]),
      /memory limit exceeded/.test(failure(() => crypto.scryptSync("p", "s", 8, { N: 32768 }))), failure(() => crypto.pbkdf2Sync("p", "s", 1, 8, "nope")),
      codes(() => crypto.scrypt("p", "s", 8, { N: 32768 }, () => {}), () => crypto.scryptSync("p", "s", 8, { N: 3 }), () => crypto.pbkdf2Sync("p", "s", 0, 8, "sha1"),
        () => crypto.pbkdf2Sync("p", "s", 1, 8), () => crypto.pbkdf2("p", "s", 1, 8, "sha1"), () => crypto.hkdfSync("sha1", "k", "", "", 6000))];`,
  "ciphers and their encodings": `
    return [["aes-128-cbc", 16, 16], ["aes256", 32, 16], ["aes-192-ctr", 24, 16], ["AES-256-ECB", 32], ["aes-256-cfb", 32, 16], ["des-ede3-cbc", 24, 8], ["chacha20", 32, 16]].flatMap(([name, key, iv]) =>
      ["hex", "base64", "base64url", "latin1"].map((encoding) => {
        const args = [name, bytes(key), iv ? bytes(iv) : null];
        const [cipher, decipher] = [createCipheriv(...args), createDecipheriv(...args)];
        const text = cipher.update("砂".repeat(11), "utf8", encoding) + cipher.update(bytes(1), undefined, encoding) + cipher.final(encoding);
        return [text, [...Buffer.from(text, encoding)].map((byte) => decipher.update(Buffer.from([byte]), undefined, "utf8")).join("") + decipher.final("utf8")];
      }));`,
  "authenticated ciphers": `
    return [["aes-256-gcm", 12], ["aes-256-gcm", 16, 12], ["chacha20-poly1305", 12], ["chacha20-poly1305", 12, 8]].map(([name, iv, authTagLength]) => {
      const args = [name, bytes(32), bytes(iv), { authTagLength }];
      const cipher = createCipheriv(...args).setAAD(Buffer.from("header"));
      const sealed = Buffer.concat([cipher.update("note"), cipher.final()]);
      const open = (header, tag) => {
        const decipher = createDecipheriv(...args).setAuthTag(tag).setAAD(header);
        return decipher.update(sealed) + decipher.final();
      };
      const tag = cipher.getAuthTag();
      return [sealed, tag, open("header", tag), failure(() => open("other", tag)), failure(() => open("header", bytes(tag.length))), failure(() => open("header", bytes(5)))];
    });`,
  "the errors of ciphers": `
    const cbc = (create) => create("aes-128-cbc", bytes(16), bytes(16));
    const gcm = (create) => create("aes-128-gcm", bytes(16), bytes(12));
    const feed = (cipher, length) => Buffer.concat([cipher.update(bytes(length)), cipher.final()]);
    return [feed(cbc(createCipheriv).setAutoPadding(false), 16), feed(cbc(createDecipheriv).setAutoPadding(false), 16),
      [() => createCipheriv("nope", bytes(16), null), () => createCipheriv("aes-256-cbc", bytes(16), bytes(16)), () => createCipheriv("aes-128-cbc", bytes(16), bytes(12)),
        () => createCipheriv("aes-128-gcm", bytes(16), ""), () => createCipheriv("aes-128-ecb", bytes(16), bytes(16)),
        () => feed(cbc(createDecipheriv), 16), () => feed(cbc(createDecipheriv), 5), () => feed(cbc(createCipheriv).setAutoPadding(false), 5),
        () => feed(gcm(createDecipheriv), 5), () => gcm(createCipheriv).getAuthTag(), () => cbc(createCipheriv).setAAD(bytes(1))].map(failure),
      codes(() => createCipheriv("aes-128-cbc", bytes(16)), () => { const cipher = cbc(createCipheriv); cipher.final(); cipher.final(); })];`,
  "hashes, ciphers and signers are streams": `
    const { Readable, Transform } = await import("node:stream");
    const { pipeline } = await import("node:stream/promises");
    const source = () => Readable.from(["one ", Buffer.from("two")]);
    const through = async (...streams) => { let all = ""; await pipeline(source(), ...streams, async (chunks) => { for await (const chunk of chunks) all += hex(chunk); }); return all; };
    const [sink, written, signer] = [createHash("sha1"), createHash("md5").setEncoding("hex"), crypto.createSign("sha256")];
    const args = ["aes-128-cbc", bytes(16), bytes(16)];
    const { publicKey, privateKey } = pair("ec");
    await pipeline(source(), sink);
    await pipeline(source(), signer);
    written.end("a");
    return [createHash("md5") instanceof Transform, sink.digest("hex"), written.read(), await through(createHash("sha256")), await through(createHmac("sha1", "k")),
      await through(createCipheriv(...args)), await through(createCipheriv(...args), createDecipheriv(...args)), await codeOf(() => through(createDecipheriv(...args))),
      crypto.verify("sha256", Buffer.from("one two"), publicKey, signer.sign(privateKey))];`,
  "key objects": `
    const { promisify } = await import("node:util");
    const show = (key) => [key instanceof crypto.KeyObject, key.type, key.asymmetricKeyType, key.symmetricKeySize, Object.entries(key.asymmetricKeyDetails ?? {}).map(String)];
    const ed = await promisify(crypto.generateKeyPair)("ed25519");
    const ec = await new Promise((resolve) => crypto.generateKeyPair("ec", { namedCurve: "secp384r1" }, (error, ...keys) => resolve(keys)));
    const secret = crypto.createSecretKey(bytes(5));
    return [[ed.publicKey, ed.privateKey, ...ec, pair("rsa", { publicExponent: 3 }).publicKey, pair("rsa-pss").publicKey, secret, crypto.generateKeySync("aes", { length: 192 }),
      await promisify(crypto.generateKey)("hmac", { length: 100 })].map(show), secret.export(), secret.export({ format: "jwk" }),
      createPublicKey(ed.privateKey).equals(ed.publicKey), ed.publicKey.equals(ed.privateKey), ed.publicKey.equals(ec[0]), secret.equals(crypto.createSecretKey(bytes(5)))];`,
  "the errors of keys": `
    const { publicKey, privateKey } = pair("ec");
    const locked = privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "right" });
    return [createPrivateKey({ key: locked, passphrase: "right" }).equals(privateKey), attempt(() => createPrivateKey({ key: locked, passphrase: "wrong" })), attempt(() => createPrivateKey(locked)),
      codes(() => createPrivateKey("nonsense"), () => createPublicKey("nonsense"), () => createPublicKey(), () => crypto.sign("sha256", bytes(1), publicKey), () => createHmac("sha1", publicKey),
        () => privateKey.export({ type: "pkcs1", format: "pem" }), () => publicKey.export({ type: "pkcs8", format: "pem" }), () => publicKey.export(),
        () => pair("ec", { namedCurve: "nope" }), () => pair("nope"), () => crypto.generateKeySync("aes", { length: 100 }),
        () => createPublicKey({ key: { ...publicKey.export({ format: "jwk" }), x: "AQ" }, format: "jwk" }), () => createPublicKey({ key: { kty: "oct" }, format: "jwk" }),
        () => crypto.createSign("nope"), () => crypto.sign("sha256", bytes(1), pair("ed25519").privateKey), () => crypto.createSign("sha256").sign(pair("ed25519").privateKey),
        () => crypto.publicEncrypt(pair("rsa").publicKey, bytes(100)), () => crypto.privateDecrypt(pair("rsa").privateKey, bytes(128)))];`,
  createECDH: `
    const [alice, bob] = [crypto.createECDH("secp256k1"), crypto.createECDH("secp256k1")];
    alice.setPrivateKey(bytes(32));
    const theirs = bob.generateKeys("base64", "compressed");
    return [alice.getPublicKey("hex"), alice.getPublicKey("hex", "compressed"), alice.getPrivateKey(),
      alice.computeSecret(theirs, "base64").equals(bob.computeSecret(alice.getPublicKey())),
      failure(() => alice.computeSecret(bytes(65))), failure(() => alice.setPrivateKey(Buffer.alloc(32))), failure(() => alice.setPrivateKey(Buffer.alloc(32, 255)))];`,
};

testAgainstNode24(client, SNIPPETS, IMPORTS);

const EXCHANGES = {
  "keys in every format": {
    make: `
      const lock = { cipher: "aes-256-cbc", passphrase: "砂" };
      return [["rsa", "pkcs1"], ["ec", "sec1", "P-521"], ["ed25519"], ["x25519"]].map(([kind, own = "pkcs8", namedCurve]) => {
        const { publicKey, privateKey } = pair(kind, { namedCurve });
        const write = (key, type, format, rest) => ({ type, format, ...rest, encoding: "utf8", key: key.export({ type, format, ...rest }) });
        const both = (key, type) => [write(key, type, "pem"), write(key, type, "der")];
        return { jwks: [publicKey, privateKey].map((key) => key.export({ format: "jwk" })),
          publics: [...both(publicKey, "spki"), ...both(publicKey, kind === "rsa" ? own : "spki")],
          privates: [...both(privateKey, "pkcs8"), ...both(privateKey, own), write(privateKey, own, "pem", lock), write(privateKey, "pkcs8", "pem", lock), write(privateKey, "pkcs8", "der", lock)] };
      });`,
    take: `
      const same = (a, b) => JSON.stringify(a, Object.keys(b).sort()) === JSON.stringify(b, Object.keys(b).sort());
      const check = (create, jwk, forms, exact) => forms.every((form) => {
        const input = { ...form, key: form.format === "der" ? Buffer.from(form.key) : form.key };
        return same(create(input).export({ format: "jwk" }), jwk) &&
          (!exact || form.cipher || hex(create({ key: jwk, format: "jwk" }).export(form)) === hex(input.key));
      });
      return made.map(({ jwks, publics, privates }) =>
        [check(createPublicKey, jwks[0], publics, true), check(createPrivateKey, jwks[1], privates, true), check(createPublicKey, jwks[0], privates)]);`,
    expected: Array(4).fill([true, true, true]),
  },
  signatures: {
    make: `
      const pss = { padding: constants.RSA_PKCS1_PSS_PADDING };
      return [["rsa", "RSA-SHA256"], ["rsa", null], ["rsa", "sha384", pss], ["rsa", "sha256", { ...pss, saltLength: constants.RSA_PSS_SALTLEN_DIGEST }], ["rsa-pss", "sha256"],
        ["ec", "sha256"], ["ec", "sha512", { dsaEncoding: "ieee-p1363", namedCurve: "P-521" }], ["ed25519", null]].map(([kind, hash, options]) => {
        const { publicKey, privateKey } = pair(kind, { ...PEM, namedCurve: options?.namedCurve ?? "P-256" });
        const key = { key: privateKey, ...options };
        return [hash, { key: publicKey, ...options }, hash ? crypto.createSign(hash).update("text").sign(key, "hex") : hex(crypto.sign(hash, Buffer.from("text"), key))];
      });`,
    take: `
      return Promise.all(made.map(async ([hash, key, signature]) => [
        hash ? crypto.createVerify(hash).update("te").update("xt").verify(key, signature, "hex") : crypto.verify(hash, Buffer.from("text"), key, unhex(signature)),
        await new Promise((resolve) => crypto.verify(hash, Buffer.from("text"), key, unhex(signature), (error, verdict) => resolve(verdict))),
        crypto.verify(hash, Buffer.from("test"), key, unhex(signature)), crypto.verify(hash, Buffer.from("text"), key, Buffer.alloc(signature.length / 2))]));`,
    expected: Array(8).fill([true, true, false, false]),
  },
  "RSA encryption": {
    make: `
      const { publicKey, privateKey } = pair("rsa", PEM);
      const sealed = [publicKey, { key: publicKey, oaepHash: "sha256", oaepLabel: bytes(3) }].map((key) => hex(crypto.publicEncrypt(key, Buffer.from("text"))));
      return [privateKey, ...sealed, hex(crypto.privateEncrypt(privateKey, Buffer.from("text")))];`,
    take: `
      const [key, plain, labelled, signed] = made;
      return [crypto.privateDecrypt(key, unhex(plain)), crypto.privateDecrypt({ key, oaepHash: "sha256", oaepLabel: bytes(3) }, unhex(labelled)),
        crypto.publicDecrypt(key, unhex(signed)), failure(() => crypto.privateDecrypt({ key, oaepHash: "sha256" }, unhex(labelled)))[1]].map(String);`,
    expected: ["text", "text", "text", "ERR_OSSL_RSA_OAEP_DECODING_ERROR"],
  },
  "key agreement": {
    make: `
      return ["ec", "x25519"].map((kind) => {
        const [ours, theirs] = [pair(kind, PEM), pair(kind, PEM)];
        return [ours.publicKey, theirs.privateKey, hex(crypto.diffieHellman({ privateKey: createPrivateKey(ours.privateKey), publicKey: createPublicKey(theirs.publicKey) }))];
      });`,
    take: `return made.map(([theirs, ours, secret]) => hex(crypto.diffieHellman({ privateKey: createPrivateKey(ours), publicKey: createPublicKey(theirs) })) === secret);`,
    expected: [true, true],
  },
};

testBothWays(client, EXCHANGES, IMPORTS);

test("a certificate gives its public key", async (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "sunaba-certificate-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const { cert } = makeCertificate(folder, ["DNS:a.test"]);
  assert.deepEqual(
    await run(`return createPublicKey(${JSON.stringify(`${cert}`)}).export({ format: "jwk" });`),
    new X509Certificate(cert).publicKey.export({ format: "jwk" }),
  );
});

test("ChaCha20-Poly1305 refuses to finish without a tag", async () => {
  const [, , message] = await run(
    `return failure(() => createDecipheriv("chacha20-poly1305", bytes(32), bytes(12)).final());`,
  );
  assert.match(message, /unable to authenticate/);
});

test("results do not depend on how the input is cut up", async () => {
  const chunk = fc.uint8Array({ maxLength: 70, size: "max" }).map((bytes) => [...bytes]);
  const samples = fc.sample(fc.array(chunk), { seed: 1, numRuns: 100 });
  const [key, iv] = [Buffer.alloc(16, 1), Buffer.alloc(16, 2)];
  const expected = samples.map((chunks) => {
    const whole = Buffer.from(chunks.flat());
    const cipher = createCipheriv("aes-128-cbc", key, iv);
    return [
      createHash("sha256").update(whole).digest("hex"),
      createHmac("sha1", key).update(whole).digest("hex"),
      cipher.update(whole, undefined, "base64") + cipher.final("base64"),
    ];
  });

  const actual = await run(`
    const [key, iv] = [Buffer.alloc(16, 1), Buffer.alloc(16, 2)];
    return ${JSON.stringify(samples)}.map((lists) => {
      const chunks = lists.map((list) => new Uint8Array([0, ...list]).subarray(1));
      const digest = (hash) => chunks.reduce((all, chunk) => all.update(chunk), hash).digest("hex");
      const cipher = createCipheriv("aes-128-cbc", key, iv);
      return [digest(createHash("sha256")), digest(createHmac("sha1", key)),
        chunks.map((chunk) => cipher.update(chunk, undefined, "base64")).join("") + cipher.final("base64")];
    });`);
  assert.deepEqual(actual, expected);
});

test("finished hashes are collected within the smallest memory limit", async () => {
  const body = `
    let last;
    for (let i = 0; i < 200000; i++) last = createHash("sha256").update(String(i)).digest("hex");
    return [last];`;
  assert.deepEqual(await run(body, { memoryLimit: 64 }), [
    createHash("sha256").update("199999").digest("hex"),
  ]);
});
