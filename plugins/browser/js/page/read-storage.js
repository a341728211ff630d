// Runs in a page, for storage.c. Gives its localStorage and IndexedDB as the items of
// common/browser-session.h, and words for what it has left out. write-storage.js is the reverse.

(async () => {
  // A login is small. What is large is a cache, which a site can fill again.
  const MAX_VALUE_CHARS = 128 * 1024;
  const MAX_STORE_CHARS = 256 * 1024;

  const { origin } = location;
  /** @type {Set<string>} */
  const leftOut = new Set();

  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const outcome = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  /** @param {{byteLength?: number, size?: number}} data */
  function checkSize({ byteLength, size }) {
    if ((byteLength ?? size ?? 0) > MAX_VALUE_CHARS) {
      throw new RangeError("it is too large");
    }
  }

  /** @param {ArrayBufferLike} buffer */
  function toBase64(buffer) {
    checkSize(buffer);
    return btoa(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(""));
  }

  /**
   * All but a string, a boolean and null becomes an array that starts with its type.
   * @type {(value: any, depth?: number) => Promise<unknown>}
   */
  async function encode(value, depth = 0) {
    /** @param {Iterable<unknown>} values */
    const all = (values) => Promise.all(Array.from(values, (each) => encode(each, depth + 1)));
    const type = Object.prototype.toString.call(value).slice("[object ".length, -1);

    if (depth > 32) {
      throw new RangeError("it is nested too deeply");
    }
    if (value === null || ["string", "boolean"].includes(typeof value)) {
      return value;
    }
    if (ArrayBuffer.isView(value)) {
      return [
        "View",
        type,
        toBase64(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength)),
      ];
    }
    if (value instanceof Blob) {
      checkSize(value);
      const { name, lastModified } = /** @type {File} */ (value);
      return [type, toBase64(await value.arrayBuffer()), { type: value.type, lastModified }, name];
    }
    switch (type) {
      case "Undefined":
      case "Number":
      case "BigInt":
        return [type, String(value)];
      case "Date":
        return [type, String(value.getTime())];
      case "RegExp":
        return [type, value.source, value.flags];
      case "ArrayBuffer":
        return [type, toBase64(value)];
      case "Array":
      case "Set":
        return [type, ...(await all(value))];
      case "Map":
        return [type, ...(await all([...value].flat()))];
      case "Object":
        return [type, ...(await all(Object.entries(value).flat()))];
      case "CryptoKey":
        if (!value.extractable) {
          throw new TypeError("it holds a key that cannot leave the browser");
        }
        return [
          type,
          await crypto.subtle.exportKey("jwk", value),
          await encode(value.algorithm),
          value.usages,
        ];
      default:
        throw new TypeError(`it holds a ${type}`);
    }
  }

  /** @param {IDBObjectStore} store */
  const describe = (store) => ({
    name: store.name,
    keyPath: store.keyPath,
    autoIncrement: store.autoIncrement,
    indexes: Array.from(store.indexNames, (name) => {
      const { keyPath, unique, multiEntry } = store.index(name);
      return { name, keyPath, unique, multiEntry };
    }),
  });

  /**
   * A cache must not cost the token that is stored beside it.
   * @param {string} why
   */
  function leaveOutPart(why) {
    leftOut.add(`a part of an IndexedDB database of ${origin}, since ${why}`);
    return [];
  }

  /** @param {IDBObjectStore} store */
  async function readStore(store) {
    const request = store.openCursor();
    const records = [];
    let chars = 0;

    for (let cursor; (cursor = await outcome(request)); cursor.continue()) {
      records.push({ store: store.name, key: cursor.primaryKey, value: cursor.value });

      // A first guess, which spares reading all of a large one.
      const length = typeof cursor.value === "string" ? cursor.value.length : 0;
      chars += 50 + (length > MAX_VALUE_CHARS ? 0 : length);
      if (chars > MAX_STORE_CHARS) {
        return leaveOutPart("it is too large");
      }
    }
    return records;
  }

  /** @param {{store: string, key: unknown, value: unknown}[]} records those of one store */
  async function encodeStore(records) {
    const items = [];
    let chars = 0;

    for (const record of records) {
      try {
        const [key, value] = [await encode(record.key), await encode(record.value)].map((each) =>
          JSON.stringify(each),
        );
        checkSize({ size: key.length + value.length });
        chars += key.length + value.length;
        items.push({ store: record.store, key, value });
      } catch (error) {
        if (!(error instanceof RangeError)) {
          throw error;
        }
        leaveOutPart(error.message);
      }
      if (chars > MAX_STORE_CHARS) {
        return leaveOutPart("it is too large");
      }
    }
    return items;
  }

  /**
   * A transaction ends at any other await, so the records are encoded afterwards.
   * @param {IDBDatabase} database
   */
  async function readRecords(database) {
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    const stores = transaction ? names.map((name) => transaction.objectStore(name)) : [];
    const schema = { version: database.version, stores: stores.map(describe) };
    return { schema, contents: await Promise.all(stores.map(readStore)) };
  }

  /** @param {string} name */
  async function readDatabase(name) {
    const request = indexedDB.open(name);

    // It has been deleted meanwhile, and must not be made again.
    request.onupgradeneeded = () => request.transaction?.abort();
    const database = await outcome(request);
    const { schema, contents } = await readRecords(database).finally(() => database.close());
    const records = (await Promise.all(contents.map(encodeStore))).flat();
    return [{ value: JSON.stringify(schema) }, ...records].map((item) => ({
      origin,
      database: name,
      ...item,
    }));
  }

  const items = [];
  for (let index = 0; index < localStorage.length; index++) {
    const key = localStorage.key(index) ?? "";
    const value = localStorage.getItem(key) ?? "";
    if (key.length + value.length > MAX_VALUE_CHARS) {
      leftOut.add(`a large value in the localStorage of ${origin}`);
    } else {
      items.push({ origin, key, value });
    }
  }

  for (const { name = "" } of await indexedDB.databases()) {
    try {
      items.push(...(await readDatabase(name)));
    } catch (error) {
      // Anything else passes. The reading then fails as a whole, and what is stored stays.
      if (!(error instanceof TypeError)) {
        throw error;
      }
      leftOut.add(`an IndexedDB database of ${origin}, since ${error.message}`);
    }
  }
  return { origin, items, leftOut: [...leftOut] };
})();
