// Builds elements. Text only ever becomes text nodes: nothing in the report parses markup.

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes A string is the class.
 * @param {(Child | Child[])[]} children Empty ones are left out.
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {() => void} onClick
 * @param {Child[]} children
 */
export function button(attributes, onClick, ...children) {
  const element = el("button", attributes, children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

const ICON_PATHS = {
  passed: "M5 12.5l4.5 4.5L19 7.5",
  failed: "M7 7l10 10M17 7L7 17",
  unresolved: "M8.5 9a3.5 3.5 0 1 1 5.3 3c-1.1.7-1.8 1.2-1.8 2.5M12 18.5v.01",
  never_ran: "M7 12h10",
  flaky: "M4 14c2-7 5-7 8-2s6 5 8-2",
  mail: "M3 6h18v12H3zM3 7l9 7 9-7",
  message: "M4 5h16v11H10l-4 4v-4H4z",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.01",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l5 5",
  theme: "M20 14a8.2 8.2 0 1 1-10-10 7 7 0 0 0 10 10z",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
};

/** @param {keyof typeof ICON_PATHS} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICON_PATHS[name]);
  return svg;
}

/**
 * The files inside a report that is one file, by their paths: in Base64, or their address once they have one.
 * @type {Map<string, string>}
 */
export const embedded = new Map();

/** Anything else is shown as plain text. @type {[RegExp, string][]} */
const FILE_TYPES = [
  [/\.jpg$/, "image/jpeg"],
  [/\.png$/, "image/png"],
  [/-mail\.html$/, "text/html"],
  [/\.eml$/, "message/rfc822"],
];

/**
 * @param {string} path
 * @param {string} content
 */
function embeddedAddress(path, content) {
  if (content.startsWith("blob:")) return content;
  const type = FILE_TYPES.find(([name]) => name.test(path))?.[1] ?? "text/plain;charset=utf-8";
  const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
  const address = URL.createObjectURL(new Blob([bytes], { type }));
  embedded.set(path, address);
  return address;
}

/**
 * The address of a file in the run's folder, or null if the path leads anywhere else.
 * @param {string} path
 */
export function localAddress(path) {
  const content = embedded.get(path);
  if (content !== undefined) return embeddedAddress(path, content);
  const names = path.split(/[/\\]/);
  if (names.some((name) => name === "" || name === "..")) return null;
  return `./${names.map(encodeURIComponent).join("/")}`;
}

/**
 * Moves the reader, and the keyboard, to a part of the page.
 * @param {string} id
 */
export function jumpTo(id) {
  const target = document.getElementById(id);
  target?.scrollIntoView({ block: "center" });
  target?.focus({ preventScroll: true });
}
