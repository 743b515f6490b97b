// Where the reader is. It lives in the address, so that links, reloads and Back all work.

/** @typedef {{ show: string, q: string, test: string, attempt: string }} Place */

/** @returns {Place} */
export function currentPlace() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const field = (name) => fields.get(name) ?? "";
  return { show: field("show"), q: field("q"), test: field("test"), attempt: field("attempt") };
}

/**
 * @param {Partial<Place>} change
 * @param {Place} from
 */
export function addressWith(change, from = currentPlace()) {
  const fields = Object.entries({ ...from, ...change }).filter(([, value]) => value);
  return `#${new URLSearchParams(fields).toString().replaceAll("%2F", "/")}`;
}

/**
 * Goes there without adding to the history, as suits typing and arrow keys.
 * @param {Partial<Place>} change
 */
export function slideTo(change) {
  history.replaceState(null, "", addressWith(change));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
