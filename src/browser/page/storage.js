// Copies a site's storage out of one browser and into another. It runs alone, in the page's own world.

/**
 * @typedef {{ name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean }} SavedIndex
 * @typedef {{ name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: SavedIndex[],
 *   keys: IDBValidKey[], values: unknown[] }} SavedStore
 * @typedef {{ name: string, version: number, stores: SavedStore[] }} SavedDatabase
 * @typedef {{ origin: string, local: [string, string][], session: [string, string][], databases: SavedDatabase[] }} Saved
 */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answerTo(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBObjectStore} store
 * @returns {Promise<SavedStore>}
 */
async function readStore(store) {
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  const { name, keyPath, autoIncrement } = store;
  const [keys, values] = await Promise.all([answerTo(store.getAllKeys()), answerTo(store.getAll())]);
  return { name, keyPath, autoIncrement, indexes, keys, values };
}

/** @returns {Promise<string>} A `Saved`, as JSON. */
export async function readStorage() {
  /** @type {SavedDatabase[]} */
  const databases = [];
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await answerTo(indexedDB.open(name));
    const stores = [...database.objectStoreNames].map((store) => database.transaction(store).objectStore(store));
    databases.push({ name, version: database.version, stores: await Promise.all(stores.map(readStore)) });
    database.close();
  }
  /** @param {Storage} storage */
  const entries = (storage) => Object.keys(storage).map((key) => [key, storage.getItem(key)]);
  return JSON.stringify({ origin, local: entries(localStorage), session: entries(sessionStorage), databases });
}

/**
 * Runs before the page's scripts, whose requests for a database then wait behind these.
 * @param {string} json
 */
export function writeStorage(json) {
  /** @type {Saved} */
  const saved = JSON.parse(json);
  if (window !== top || origin !== saved.origin) return;
  for (const [key, value] of saved.local) localStorage.setItem(key, value);
  for (const [key, value] of saved.session) sessionStorage.setItem(key, value);
  for (const { name, version, stores } of saved.databases) {
    const opening = indexedDB.open(name, version);
    opening.onsuccess = () => opening.result.close();
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, autoIncrement, indexes, keys, values } of stores) {
        const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        values.forEach((value, at) => store.put(value, keyPath === null ? keys[at] : undefined));
      }
    };
  }
}
