import { createPrivateKey, createPublicKey, hkdfSync, sign, verify, hash } from "node:crypto";

export const metadata = {
  name: "license_key",
  description: "Issues a signed licence key from a seed",
};

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export async function main({
  seed = "sample issuer seed",
  license = { customer: "Example Bakery", seats: 5, expires: "2026-06-30" },
} = {}) {
  const secret = Buffer.from(hkdfSync("sha256", seed, "licences", "v1", 32));
  const privateKey = createPrivateKey({
    key: Buffer.concat([PKCS8_PREFIX, secret]),
    format: "der",
    type: "pkcs8",
  });
  const publicKey = createPublicKey(privateKey);
  const payload = Buffer.from(JSON.stringify(license));
  const signature = sign(null, payload, privateKey);
  const read = (data) =>
    verify(null, data, publicKey, signature) ? JSON.parse(data) : "bad signature";
  return {
    key: [payload, signature].map((part) => part.toString("base64url")).join("."),
    publicKey: publicKey.export({ type: "spki", format: "pem" }),
    fingerprint: hash("sha256", publicKey.export({ format: "jwk" }).x),
    genuine: read(payload),
    edited: read(Buffer.from(JSON.stringify({ ...license, seats: 50 }))),
  };
}
