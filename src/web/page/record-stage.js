// The live picture of the app, which passes the pointer and the keys on to it.

import { button, el } from "../../report/page/dom.js";
import { form, spinner } from "./parts.js";

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ kind: string, by?: Point, text?: string | null, [detail: string]: unknown }} Command
 * @typedef {(command: Command) => Promise<void>} Send
 * @typedef {{ name: string, place: number[], takes_text: boolean }} Hotspot
 * @typedef {{ kind: "dialog", message: string, answer: string | null } | { kind: "options", options: string[] }
 *   | { kind: "picker", input: string, value: string } | { kind: "file" } | { kind: "checks", checks: string[] }} Prompt
 * @typedef {{ subject: string, body: string, links: string[], code: string | null }} InboxMail
 * @typedef {{ phase: "starting" | "live" | "replaying" | "stuck" | "saved", title: string, file: string | null,
 *   lines: { text: string, is_check: boolean }[], done: number, problem: string | null, address: string, size: number[],
 *   hotspots: Hotspot[], prompt: Prompt | null, is_secret: boolean, mailbox: string | null, mails: InboxMail[] }} View
 */

const WAITING = new Map([["starting", "Opening your app"], ["replaying", "Replaying before it is saved"]]);
/** A press that moves further, in the app's pixels, is a drag. */
const LEAST_DRAG = 12;

/** The key as a step writes it; `null` for one that writes text or belongs to this browser. @param {KeyboardEvent} event */
function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey, isComposing }) {
  const isCommand = (ctrlKey || metaKey) && !altKey;
  const isOwn = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified|F\d+)$/.test(key) || (isCommand && /^[vrltw+=0-]$/.test(key));
  if (isOwn || isComposing || (key === "Tab" && shiftKey) || ([...key].length === 1 && !isCommand)) return null;
  return `${isCommand ? "Ctrl+" : ""}${shiftKey ? "Shift+" : ""}${key}`;
}

/** @param {Send} send */
function keyboard(send) {
  const keys = el("input", { "aria-label": "Keys for your app", placeholder: "Click a field in your app, and type", autocomplete: "off", autocapitalize: "off" });
  keys.addEventListener("keydown", (event) => {
    const key = chordOf(event);
    if (!key) return;
    if (key !== "Backspace") {
      event.preventDefault();
      keys.value = "";
    }
    void send({ kind: "key", key });
  });
  keys.addEventListener("input", (event) => {
    const { data, isComposing } = /** @type {InputEvent} */ (event);
    if (data && !isComposing) void send({ kind: "text", text: data });
  });
  keys.addEventListener("compositionend", ({ data }) => data && send({ kind: "text", text: data }));
  return keys;
}

/** @param {Send} send */
export function liveStage(send) {
  const [canvas, spots, veil] = [el("canvas", { role: "img", "aria-label": "Live picture" }), el("div", "spots"), el("p", { class: "veil", role: "status" })];
  const screen = el("div", "screen", canvas, spots, veil);
  const address = el("input", { "aria-label": "Address" });
  const keys = keyboard(send);
  let [size, isLive, shownSpots, shownPhase, pictures] = [[1280, 720], false, "", "", 0];

  const checking = button({ class: "tool", "aria-pressed": "false" }, () => setChecking(checking.ariaPressed !== "true"), "Add a check");
  const hint = el("p", "hint", "Point at what shows that it worked, or ", button("link", () => pointAt(null), "check the page as a whole"), ".");
  /** @param {boolean} isOn */
  function setChecking(isOn) {
    [checking.ariaPressed, hint.hidden] = [String(isOn), !isOn];
    screen.classList.toggle("checking", isOn);
  }
  /** @param {Point | null} at */
  function pointAt(at) {
    setChecking(false);
    void send({ kind: "point", at });
  }
  setChecking(false);

  /** @param {number} clientX @param {number} clientY @returns {Point} */
  const inTheApp = (clientX, clientY) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return { x: Math.round(((clientX - left) * size[0]) / width), y: Math.round(((clientY - top) * size[1]) / height) };
  };
  /** @param {Command} command */
  const use = (command) => {
    keys.value = "";
    keys.focus({ preventScroll: true });
    void send(command);
  };
  /** @type {Point | null} */
  let pressedAt = null;
  screen.addEventListener("mousedown", (event) => {
    event.preventDefault();
    pressedAt = isLive && event.button === 0 ? inTheApp(event.clientX, event.clientY) : null;
  });
  // Not `click`, which a hotspot that is drawn anew in between would lose.
  screen.addEventListener("mouseup", ({ clientX, clientY, detail }) => {
    const [from, at] = [pressedAt, inTheApp(clientX, clientY)];
    pressedAt = null;
    if (!from) return;
    if (checking.ariaPressed === "true") pointAt(at);
    else if (Math.hypot(at.x - from.x, at.y - from.y) > LEAST_DRAG) use({ kind: "drag", from, to: at });
    else use({ kind: "click", at, press: detail === 2 ? "double_click" : "click" });
  });
  screen.addEventListener("click", ({ detail, target }) => {
    // With no pointer, as from the keyboard, it is the hotspot's middle.
    if (detail || !isLive || !(target instanceof HTMLButtonElement)) return;
    const { left, top, width, height } = target.getBoundingClientRect();
    const at = inTheApp(left + width / 2, top + height / 2);
    if (checking.ariaPressed === "true") pointAt(at);
    else use({ kind: "click", at, press: "click" });
  });
  screen.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (isLive) use({ kind: "click", at: inTheApp(event.clientX, event.clientY), press: "right_click" });
  });
  screen.addEventListener("mousemove", ({ clientX, clientY }) => isLive && !pressedAt && send({ kind: "move", at: inTheApp(clientX, clientY) }));
  screen.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (isLive) void send({ kind: "scroll", at: inTheApp(event.clientX, event.clientY), by: { x: Math.round(event.deltaX), y: Math.round(event.deltaY) } });
  });

  /** @param {Hotspot} spot */
  const spotOf = ({ name, place, takes_text }) => {
    const spot = el("button", { type: "button", class: takes_text ? "typed" : "", "aria-label": name });
    const [left, top, width, height] = place.map((pixels, at) => `${(100 * pixels) / size[at % 2]}%`);
    Object.assign(spot.style, { left, top, width, height });
    return spot;
  };
  /** @type {(label: string, line: string) => HTMLElement} */
  const stepButton = (label, line) => button("tool", () => use({ kind: "written", line }), label);
  /** @type {(label: string, name: string) => HTMLElement} */
  const valueButton = (label, name) => button("tool", () => use({ kind: "value", name }), label);

  return {
    /** @param {HTMLElement[]} notes They lie over the picture. */
    frame: (...notes) =>
      el(
        "section",
        { class: "card stage", "aria-label": "Your app" },
        el("div", "bar", stepButton("Back", "go back"), stepButton("Reload", "reload"), form("grow", () => send({ kind: "open", address: address.value }), address), checking),
        el("div", "over", screen, hint, notes),
        el("div", "bar", el("div", "grow", keys), valueButton("Type the test’s address", "mailbox"), valueButton("Type a fresh word", "unique")),
      ),
    /** @param {string} text */
    type: (text) => use({ kind: "text", text }),
    /** @param {View} view */
    show(view) {
      isLive = view.phase === "live";
      if (view.size[0]) size = view.size;
      screen.style.aspectRatio = size.join(" / ");
      screen.style.maxWidth = `${size[0]}px`;
      if (document.activeElement !== address) address.value = view.address;
      keys.type = view.is_secret ? "password" : "text";
      if (shownPhase !== view.phase) {
        const words = WAITING.get(view.phase);
        const retry = view.phase === "stuck" ? [button("tool", () => send({ kind: "go_on", after: view.lines.length }), "Try again")] : [];
        veil.replaceChildren(...(words ? [spinner("Working"), words] : retry));
      }
      if (shownSpots !== JSON.stringify(view.hotspots)) spots.replaceChildren(...view.hotspots.map(spotOf));
      [shownPhase, shownSpots] = [view.phase, JSON.stringify(view.hotspots)];
    },
    /** @param {string} base64 */
    async draw(base64) {
      if (!base64) return;
      const turn = ++pictures;
      const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
      if (turn === pictures) {
        Object.assign(canvas, { width: picture.width, height: picture.height });
        canvas.getContext("2d")?.drawImage(picture, 0, 0);
      }
      picture.close();
    },
  };
}
