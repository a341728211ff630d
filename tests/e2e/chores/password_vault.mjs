export const metadata = {
  name: "password_vault",
  description: "Seals a list of logins under a master password and opens it again",
};

const encode = (text) => new TextEncoder().encode(text);

async function derive(password, salt) {
  const material = await crypto.subtle.importKey("raw", encode(password), "PBKDF2", false, [
    "deriveKey",
  ]);
  return crypto.subtle.deriveKey(
    { name: "PBKDF2", salt: encode(salt), iterations: 2000, hash: "SHA-512" },
    material,
    { name: "AES-KW", length: 256 },
    false,
    ["wrapKey", "unwrapKey"],
  );
}

export async function main({
  master = "sample master phrase",
  salt = "vault-1",
  logins = { "mail.example.com": "sample-one", "shop.example.com": "sample-two" },
} = {}) {
  const { subtle } = crypto;
  const dataKey = await subtle.generateKey({ name: "AES-GCM", length: 256 }, true, ["encrypt"]);
  const cipher = { name: "AES-GCM", iv: crypto.getRandomValues(new Uint8Array(12)) };
  const sealed = await subtle.encrypt(cipher, dataKey, encode(JSON.stringify(logins)));
  const wrapped = await subtle.wrapKey("raw", dataKey, await derive(master, salt), "AES-KW");
  const open = async (password) => {
    const key = await subtle.unwrapKey(
      "raw",
      wrapped,
      await derive(password, salt),
      "AES-KW",
      "AES-GCM",
      false,
      ["decrypt"],
    );
    return JSON.parse(new TextDecoder().decode(await subtle.decrypt(cipher, key, sealed)));
  };
  return {
    algorithm: dataKey.algorithm,
    sizes: [sealed.byteLength, wrapped.byteLength],
    opened: await open(master),
    wrongPassword: await open("typo").catch((error) => error.name),
  };
}
