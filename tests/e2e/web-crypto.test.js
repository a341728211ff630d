// The global crypto, compared with Node 24's and exchanging keys and messages with it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, tool } from "./support/home.js";
import { testBothWays } from "./support/interop.js";
import { testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const HELPERS = `
  const { subtle } = crypto;
  const bytes = (length) => Uint8Array.from({ length }, (_, i) => i * 7);
  const hex = (value) => Buffer.from(value).toString("hex");
  const unhex = (text) => Buffer.from(text, "hex");
  const each = (list, work) => Promise.all(list.map(work));
  const names = (...works) => each(works, (work) => work().then(() => "no error", (error) => error.name));
  const raw = (length, algorithm, ...usages) => subtle.importKey("raw", bytes(length), algorithm, false, usages);
  const rsa = (name) => ({ name, hash: "SHA-256", modulusLength: 1024, publicExponent: [1, 0, 1] });
  const generate = (params, usages) => subtle.generateKey({ ...params, publicExponent: Uint8Array.from(params.publicExponent ?? []) }, true, usages);
  const P256 = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const HMAC = { name: "HMAC", hash: "SHA-256" };`;

const SNIPPETS = {
  "the global and node:crypto's are one": `
    const node = await import("node:crypto");
    const key = await raw(16, HMAC, "sign");
    const array = new BigUint64Array(2);
    return [node.webcrypto === crypto, node.default.subtle === subtle, crypto instanceof Crypto, subtle instanceof SubtleCrypto, key instanceof CryptoKey,
      String(key), node.KeyObject.from(await subtle.importKey("raw", bytes(3), HMAC, true, ["sign"])).export(), crypto.randomUUID().length, crypto.getRandomValues(array) === array, array[1] > 0n,
      [new Float32Array(1), new DataView(new ArrayBuffer(1)), new Uint8Array(65537)].map((view) => attempt(() => crypto.getRandomValues(view))), attempt(() => new CryptoKey())];`,
  digest: `
    return [await each(["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512"], async (name) => hex(await subtle.digest(name, bytes(9).subarray(2)))),
      await names(() => subtle.digest("MD5", bytes(1)), () => subtle.digest("SHA-1", "text"), () => subtle.digest({}, bytes(1)))];`,
  AES: `
    const modes = [{ name: "AES-GCM", iv: bytes(12) }, { name: "AES-GCM", iv: bytes(16), additionalData: bytes(3), tagLength: 96 }, { name: "AES-CBC", iv: bytes(16) },
      { name: "AES-CTR", counter: bytes(16), length: 64 }, { name: "AES-CTR", counter: new Uint8Array(16).fill(255), length: 3 }];
    return each(modes, (params) => each([0, 50], async (length) => {
      const key = await raw(24, params.name, "encrypt", "decrypt");
      const sealed = await subtle.encrypt(params, key, bytes(length));
      return [sealed instanceof ArrayBuffer, hex(sealed), hex(await subtle.decrypt(params, key, sealed))];
    }));`,
  derivation: `
    return each([{ name: "PBKDF2", hash: "SHA-256", salt: bytes(8), iterations: 10 }, { name: "HKDF", hash: { name: "SHA-512" }, salt: bytes(0), info: bytes(2) }], async (params) => {
      const base = await raw(5, params.name, "deriveBits", "deriveKey");
      const derive = async (...args) => subtle.exportKey("jwk", await subtle.deriveKey(params, base, ...args));
      return [base.algorithm, hex(await subtle.deriveBits(params, base, 72)), await derive({ name: "AES-GCM", length: 128 }, true, ["encrypt"]), await derive(HMAC, true, ["sign"]),
        await names(() => subtle.deriveBits(params, base, 7), () => subtle.deriveBits(params, base), () => subtle.deriveBits({ name: params.name }, base, 8),
          () => subtle.importKey("raw", bytes(1), params.name, true, ["deriveBits"]))];
    });`,
  wrapping: `
    const key = await subtle.importKey("raw", bytes(32), HMAC, true, ["sign"]);
    return each([{ name: "AES-KW" }, { name: "AES-GCM", iv: bytes(12) }], async (params) => {
      const wrapper = await raw(16, params.name, "wrapKey", "unwrapKey");
      const unwrap = (format, wrapped) => subtle.unwrapKey(format, wrapped, wrapper, params, HMAC, true, ["sign"]);
      return [hex(await subtle.wrapKey("raw", key, wrapper, params)), await names(() => unwrap("raw", bytes(40))),
        await each(["raw", "jwk"], async (format) => hex(await subtle.exportKey("raw", await unwrap(format, await subtle.wrapKey(format, key, wrapper, params)))))];
    });`,
  "what generated keys say of themselves": `
    const show = async (key) => {
      const { alg, kty, crv, key_ops, ...rest } = await subtle.exportKey("jwk", key);
      return [key.type, key.extractable, key.algorithm, key.usages, alg, kty, crv, key_ops, Object.keys(rest).sort()];
    };
    return each([[{ name: "aes-cbc", length: 256 }, "encrypt"], [{ name: "HMAC", hash: "SHA-512" }, "sign"], [rsa("RSA-OAEP"), "encrypt", "decrypt"], [rsa("RSA-PSS"), "sign"],
      [P256, "sign", "verify"], [{ name: "Ed25519" }, "sign", "verify"], [{ name: "X25519" }, "deriveBits"]], async ([params, ...usages]) => {
      const made = await generate(params, usages);
      return each(made instanceof CryptoKey ? [made] : [made.publicKey, made.privateKey], show);
    });`,
  refusals: `
    const gcm = { name: "AES-GCM", iv: bytes(12) };
    const [key, cbc] = await each(["AES-GCM", "AES-CBC"], (name) => raw(16, name, "decrypt"));
    const { publicKey, privateKey } = await generate(P256, ["sign", "verify"]);
    const [jwk, spki] = await each(["jwk", "spki"], (format) => subtle.exportKey(format, publicKey));
    const load = (changes, params = P256) => subtle.importKey("jwk", { ...jwk, ...changes }, params, true, ["verify"]);
    return names(() => load({}), () => load({ ext: false }), () => load({ use: "enc" }), () => load({ key_ops: [] }), () => load({ x: jwk.y }), () => load({}, { ...P256, namedCurve: "P-384" }),
      () => subtle.encrypt(gcm, key, bytes(1)), () => subtle.decrypt(gcm, cbc, bytes(20)), () => subtle.decrypt(gcm, key, bytes(20)), () => subtle.decrypt(gcm, key, bytes(2)),
      () => subtle.decrypt({ name: "AES-GCM" }, key, bytes(20)), () => subtle.decrypt({ ...gcm, tagLength: 8 }, key, bytes(20)), () => subtle.decrypt(gcm, {}, bytes(20)),
      () => subtle.decrypt({ name: "AES-CBC", iv: bytes(3) }, cbc, bytes(16)), () => subtle.decrypt({ name: "AES-CBC", iv: bytes(16) }, cbc, bytes(16)),
      () => subtle.exportKey("spki", privateKey), () => subtle.sign(P256, publicKey, bytes(1)),
      () => raw(5, "AES-GCM", "encrypt"), () => raw(16, "AES-GCM", "sign"), () => raw(16, "AES-GCM"), () => raw(16, "AES-GCM", "nope"), () => raw(16, "nope", "sign"), () => raw(0, HMAC, "sign"), () => raw(1, "HMAC", "sign"),
      () => subtle.importKey("spki", bytes(9), P256, true, ["verify"]), () => subtle.importKey("spki", spki, "Ed25519", true, ["verify"]), () => subtle.importKey("pkcs8", spki, P256, true, ["sign"]),
      () => subtle.importKey("jwk", { kty: "oct", k: "AAAA", alg: "HS512" }, HMAC, true, ["sign"]),
      () => generate({ name: "AES-GCM", length: 100 }, ["encrypt"]), () => generate(P256, ["verify"]), () => generate({ ...P256, namedCurve: "P-1" }, ["sign"]));`,
};

testAgainstNode24(client, SNIPPETS, HELPERS);

// The name is the standard's. Node 24 has InvalidAccessException.
test("only an extractable key can be exported", async () => {
  const body = `
    return names(...[true, false].map((extractable) => async () =>
      subtle.exportKey("raw", await subtle.generateKey(HMAC, extractable, ["sign"]))));`;
  assert.deepEqual(await client.value(tool(body, undefined, HELPERS)), [
    "no error",
    "InvalidAccessError",
  ]);
});

const EXCHANGES = {
  "signatures and verifying keys": {
    make: `
      return each([HMAC, rsa("RSASSA-PKCS1-v1_5"), { ...rsa("RSA-PSS"), saltLength: 20 }, P256, { ...P256, namedCurve: "P-521" }, { name: "Ed25519" }], async (params) => {
        const made = await generate(params, ["sign", "verify"]);
        const { publicKey = made, privateKey = made } = made;
        const formats = params === HMAC ? ["raw"] : params.modulusLength ? ["spki"] : ["spki", "raw"];
        const keys = await each(formats, async (format) => [format, hex(await subtle.exportKey(format, publicKey))]);
        return [params, [...keys, ["jwk", await subtle.exportKey("jwk", publicKey)]], hex(await subtle.sign(params, privateKey, bytes(9)))];
      });`,
    take: `
      return each(made, async ([params, keys, signature]) => [...new Set(await each(keys, async ([format, data]) => {
        const key = await subtle.importKey(format, format === "jwk" ? data : unhex(data), params, false, ["verify"]);
        return String(await each([[unhex(signature), 9], [unhex(signature), 8], [bytes(3), 9]], ([claim, length]) => subtle.verify(params, key, claim, bytes(length))));
      }))]);`,
    expected: Array(6).fill(["true,false,false"]),
  },
  "RSA-OAEP": {
    make: `
      const { publicKey, privateKey } = await generate(rsa("RSA-OAEP"), ["encrypt", "decrypt"]);
      return [hex(await subtle.exportKey("pkcs8", privateKey)), hex(await subtle.encrypt({ name: "RSA-OAEP", label: bytes(2) }, publicKey, bytes(3)))];`,
    take: `
      const key = await subtle.importKey("pkcs8", unhex(made[0]), rsa("RSA-OAEP"), false, ["decrypt"]);
      return [hex(await subtle.decrypt({ name: "RSA-OAEP", label: bytes(2) }, key, unhex(made[1]))), ...(await names(() => subtle.decrypt("RSA-OAEP", key, unhex(made[1]))))];`,
    expected: ["00070e", "OperationError"],
  },
  "ECDH and X25519": {
    make: `
      return each([{ name: "ECDH", namedCurve: "P-384" }, { name: "X25519" }], async (params) => {
        const [ours, theirs] = await each([0, 1], () => generate(params, ["deriveBits"]));
        const secrets = await each([null, 100], async (bits) => hex(await subtle.deriveBits({ ...params, public: theirs.publicKey }, ours.privateKey, bits)));
        return [params, hex(await subtle.exportKey("raw", ours.publicKey)), await subtle.exportKey("jwk", theirs.privateKey), secrets];
      });`,
    take: `
      return each(made, async ([params, point, jwk, secrets]) => {
        const agreement = { ...params, public: await subtle.importKey("raw", unhex(point), params, true, []) };
        const key = await subtle.importKey("jwk", jwk, params, false, ["deriveBits"]);
        return each([null, 100], async (bits, i) => hex(await subtle.deriveBits(agreement, key, bits)) === secrets[i]);
      });`,
    expected: Array(2).fill([true, true]),
  },
};

testBothWays(client, EXCHANGES, HELPERS);
