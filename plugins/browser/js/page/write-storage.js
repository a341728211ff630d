// The reverse of read-storage.js. Puppeteer sends the function's source to a page.

/** @typedef {{key?: string, database?: string, store?: string, value: string}} Item */

/**
 * Makes the page's storage hold `items`. Of what it has besides, only `dropped` is removed, since
 * the rest may be what was too large to store.
 * @type {(items: Item[], dropped: Item[]) => Promise<void>}
 */
export async function writeStorage(items, dropped) {
  /** @param {string} text */
  const toBytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

  /** @param {unknown[]} values */
  const pair = (values) =>
    values.flatMap((key, at) =>
      at % 2 === 0 ? [/** @type {[any, any]} */ ([key, values[at + 1]])] : [],
    );

  /** @type {(encoded: any) => Promise<any>} */
  async function decode(encoded) {
    if (!Array.isArray(encoded)) {
      return encoded;
    }
    const [type, ...parts] = encoded;
    const [first, second, third] = parts;
    const all = () => Promise.all(parts.map(decode));

    /** @type {Record<string, () => unknown>} */
    const makers = {
      Undefined: () => undefined,
      Number: () => Number(first),
      BigInt: () => BigInt(first),
      Date: () => new Date(Number(first)),
      RegExp: () => new RegExp(first, second),
      ArrayBuffer: () => toBytes(first).buffer,
      View: () => new (Object(globalThis)[first])(toBytes(second).buffer),
      Blob: () => new Blob([toBytes(first)], second),
      File: () => new File([toBytes(first)], third, second),
      Array: all,
      Set: async () => new Set(await all()),
      Map: async () => new Map(pair(await all())),
      Object: async () => Object.fromEntries(pair(await all())),
      CryptoKey: async () =>
        crypto.subtle.importKey("jwk", first, await decode(second), true, third),
    };
    return makers[type]();
  }

  /** @type {(name: string, schema: {version: number, stores: any[]}) => Promise<IDBDatabase>} */
  const open = (name, { version, stores }) =>
    new Promise((resolve, reject) => {
      const request = indexedDB.open(name, version);
      request.onupgradeneeded = () => {
        [...request.result.objectStoreNames].forEach((store) =>
          request.result.deleteObjectStore(store),
        );
        for (const { name, indexes, ...options } of stores) {
          const store = request.result.createObjectStore(name, options);
          for (const index of indexes) {
            store.createIndex(index.name, index.keyPath, index);
          }
        }
      };
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
      request.onblocked = () => reject(new Error("A page has an older version of it open."));
    });

  /** @param {Item} description */
  async function writeDatabase({ database: name = "", value: schema }) {
    const records = await Promise.all(
      items
        .filter((item) => item.database === name && item.store !== undefined)
        .map(async ({ store = "", key = "", value }) => ({
          store,
          key: await decode(JSON.parse(key)),
          value: await decode(JSON.parse(value)),
        })),
    );
    const database = await open(name, JSON.parse(schema));
    const names = [...database.objectStoreNames];
    if (names.length > 0) {
      const transaction = database.transaction(names, "readwrite");
      names.forEach((store) => transaction.objectStore(store).clear());
      for (const { store, key, value } of records.filter(({ store }) => names.includes(store))) {
        const target = transaction.objectStore(store);

        // The records of two runs may clash in a unique index. The first is kept.
        target.put(value, target.keyPath === null ? key : undefined).onerror = (event) =>
          event.preventDefault();
      }
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
    }
    database.close();
  }

  for (const { database, store, key = "" } of dropped) {
    if (database === undefined) {
      localStorage.removeItem(key);
    } else if (store === undefined) {
      indexedDB.deleteDatabase(database);
    }
  }
  for (const item of items) {
    if (item.database === undefined) {
      localStorage.setItem(item.key ?? "", item.value);
    } else if (item.store === undefined) {
      await writeDatabase(item);
    }
  }
}
