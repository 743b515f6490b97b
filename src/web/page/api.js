// Talks to the server, and makes addresses.

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if the server did not answer.
   * @param {string} plain The message without file name and carets.
   */
  constructor(message, status, plain = message) {
    super(message);
    this.status = status;
    this.plain = plain;
  }
}

/**
 * @template T
 * @param {"GET" | "POST" | "PUT" | "DELETE"} method
 * @param {string} path Below `/api/`.
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function call(method, path, body) {
  const content = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${location.origin}/api/${path}`, { method, ...content }).catch(() => {
    throw new Refusal("The dashboard cannot be reached. Is “proofwalk serve” still running?", 0);
  });
  const isJson = response.headers.get("content-type")?.includes("json");
  const answer = await (isJson ? response.json() : response.text());
  if (!response.ok) throw new Refusal(answer.error ?? answer, response.status, answer.plain);
  return answer;
}

/** @param {string} path */
export function escapedPath(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}

/**
 * @param {string} run
 * @param {string} path
 */
export function runFile(run, path) {
  return `/api/runs/${encodeURIComponent(run)}/files/${escapedPath(path)}`;
}

/**
 * The address of one of the dashboard's pages.
 * @param {string} page
 * @param {Record<string, string | null>} fields Empty ones are left out.
 */
export function pageAddress(page, fields = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) if (value) query.set(name, value);
  return `#/${page}${query.size ? "?" : ""}${query.toString().replaceAll("%2F", "/")}`;
}

/**
 * Starts a run and goes to watch it.
 * @param {string[]} files With none, all tests run.
 */
export async function startRun(files, plantFaults = false) {
  /** @type {{ id: string }} */
  const { id } = await call("POST", "runs", { files, plant_faults: plantFaults });
  location.hash = pageAddress("run", { id });
}
