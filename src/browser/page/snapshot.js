// The page as a tree of kinds, names, states and text, for the model.

import { complaintAbout, faceOf, isBrokenImage, isClickable, isControl, isDisabled, isMixed, isTicked, kindOf, labelsOf, selectorOf, takesText, valueOf } from "./kinds.js";
import { isWholeCard } from "./lookalikes.js";
import { namesOf, steadyNamesOf } from "./names.js";
import { inViewport, isDisplayed, isReadable, isRendered } from "./sight.js";
import { skimForSearch } from "./skim.js";
import { CODE_EDITORS, addedText, describeFrame, gapAround, textOf } from "./text.js";
import { childrenOf, focused, isBigPage, numberOf, styleOf } from "./tree.js";
import { hindranceStates, shownOnHover } from "./unseen.js";
import { fold, tidy } from "./words.js";

/**
 * @typedef {object} Item
 * @property {number} [id]
 * @property {string} kind a kind, or "text", "clickable", "area", "progress" or "note"
 * @property {string} name
 * @property {string} [value]
 * @property {string[]} [states]
 * @property {Item[]} [children]
 * @property {boolean} [inView]
 * @property {boolean} [isShape] part of a drawing
 * @property {ReturnType<typeof describeFrame>} [frame]
 */

const LONGEST_RUN = 60;
const LONGEST_WHOLE_LINK = 70;
const MOST_OPTIONS = 25;
const MOST_SHAPES = 12;
/** Deeper containers are not set in further, since a reply can be nested only so far. */
const DEEPEST = 30;

const PROGRESS = "progress,meter,[role=progressbar],[role=meter]";

let isSearch = false;
let depth = 0;

/** How far a bar has come; "" if it does not say. @param {Element} bar */
function progressOf(bar) {
  const [now, least, most] = bar instanceof HTMLProgressElement ? [bar.position < 0 ? null : bar.value, 0, bar.max]
    : bar instanceof HTMLMeterElement ? [bar.value, bar.min, bar.max] : [bar.ariaValueNow, bar.ariaValueMin ?? 0, bar.ariaValueMax ?? 100];
  return bar.ariaValueText ?? (now === null ? "" : `${Math.round((100 * (Number(now) - Number(least))) / (Number(most) - Number(least) || 1))}%`);
}

/** @param {Element} element */
function statesOf(element) {
  const states = [];
  const field = /** @type {HTMLInputElement} */ (element);
  const ticked = isTicked(element);
  const complaint = complaintAbout(element);
  if (element instanceof HTMLInputElement && kindOf(element) === "field" && !/text|email|search/.test(field.type)) states.push(field.type);
  if (field.type === "range") states.push(`${field.min || 0} to ${field.max || 100}`);
  if (element instanceof HTMLCanvasElement) states.push(`canvas ${element.clientWidth}x${element.clientHeight}`);
  if (isBrokenImage(element)) states.push("broken");
  if (isControl(element) && isDisabled(element)) states.push("disabled");
  const hint = takesText(element) && !field.value && element.getAttribute("placeholder");
  if (hint && tidy(hint) !== namesOf(element)[0]?.text) states.push(`hint: ${JSON.stringify(tidy(hint))}`);
  if (field.readOnly) states.push("read-only");
  if (field.required || element.ariaRequired === "true") states.push("required");
  if (element.ariaBusy === "true" || (element.matches(PROGRESS) && !progressOf(element))) states.push("busy");
  if (/^(ascending|descending)$/.test(element.ariaSort ?? "")) states.push(`sorted ${element.ariaSort}`);
  if (/^(true|false)$/.test(element.ariaPressed ?? "")) states.push(element.ariaPressed === "true" ? "pressed" : "not pressed");
  else if (ticked) states.push(/checkbox|radio/.test(kindOf(element) ?? "") ? "ticked" : "selected");
  if (isMixed(element)) states.push("mixed");
  if (element.ariaExpanded === "true" || element.matches("details[open] > summary")) states.push("expanded");
  else if (element.ariaExpanded === "false" && kindOf(element) !== "dropdown") states.push("collapsed");
  if (element.ariaCurrent && element.ariaCurrent !== "false") states.push("current");
  if (complaint !== null) states.push(complaint ? `invalid: ${JSON.stringify(complaint)}` : "invalid");
  if (takesText(element) && element === focused()) states.push("focused");
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter((option) => !option.hidden);
    const listed = options.slice(0, MOST_OPTIONS).map((option) => JSON.stringify(option.label) + (option.disabled ? " (disabled)" : ""));
    states.push(`options: ${listed.join(" ")}${options.length > MOST_OPTIONS ? ` and ${options.length - MOST_OPTIONS} more` : ""}`);
  }
  return states;
}

/** @param {Element} element */
export const scrollsInside = (element) =>
  element !== document.documentElement &&
  element.scrollHeight > element.clientHeight + 8 &&
  /auto|scroll/.test(styleOf(element).overflowY) &&
  !(element === document.body && styleOf(document.documentElement).overflow === "visible");

/** The first children of a long run, and those on the screen. @param {Node[]} children */
function shortened(children) {
  const elements = children.filter((child) => child instanceof Element);
  if (elements.length <= LONGEST_RUN * (isBigPage() ? 1 : 5)) return children;
  return elements.filter((element, at) => at < 10 || at >= elements.length - 3 || inViewport(element.getBoundingClientRect()));
}

/** @param {Item | undefined} item @param {string} text */
const isControlSaying = (item, text) => !!item && /field|dropdown|checkbox/.test(item.kind) && item.name === text;

/** @param {Element} parent @param {(children: Node[]) => Node[]} choose @returns {Item[]} */
function itemsIn(parent, choose) {
  /** @type {Item[]} */
  const items = [];
  let line = "";
  /** @type {Element[]} */
  let holders = [];
  /** @type {Text[]} */
  let texts = [];
  const endLine = () => {
    if (tidy(line)) items.push({ kind: "text", name: tidy(line), id: numberOf(holders[0]), states: hindranceStates(texts), inView: inViewport(holders[0].getBoundingClientRect()) });
    [line, holders, texts] = ["", [], []];
  };
  /** @param {string} text @param {Element} holder */
  const write = (text, holder) => {
    line += text;
    if (text.trim()) holders.push(holder);
  };
  /** @param {Element} element */
  const enter = (element) => {
    write(addedText(element, "::before"), element);
    const all = childrenOf(element);
    const chosen = choose(all);
    let next = 0;
    /** @param {Node[]} nodes */
    const noteLeftOut = (nodes) => {
      const left = nodes.filter((node) => node instanceof Element).length;
      if (!left) return;
      endLine();
      items.push({ kind: "note", name: `${left} more left out here; use search` });
    };
    for (const child of chosen) {
      const at = all.indexOf(child, next);
      if (!isSearch) noteLeftOut(all.slice(next, at));
      next = at + 1;
      if (child instanceof Text && isReadable(child)) texts.push(child);
      if (child instanceof Text) write(isReadable(child) ? child.data : " ", element);
      else if (child instanceof Element) visit(child);
    }
    write(addedText(element, "::after"), element);
    // A search leaves many gaps, and one note tells of them all.
    const kept = isSearch && chosen.length < all.length && new Set(chosen);
    noteLeftOut(kept ? all.filter((child) => !kept.has(child)) : all.slice(next));
  };
  /** @param {Element} element */
  const visit = (element) => {
    if (element.matches("script,style,noscript,template,head")) return;
    const onHover = shownOnHover(element);
    if (onHover) {
      endLine();
      return void items.push({ kind: "note", name: `on hover: ${onHover}`, inView: inViewport(parent.getBoundingClientRect()) });
    }
    if (!isRendered(element) && !element.matches("input,select,area")) return;
    if (element instanceof HTMLLabelElement && element.control && faceOf(element.control) && labelsOf(element.control).length === 1) {
      // The label's words are given once, as its control's name.
      if (fold(namesOf(element.control)[0]?.text ?? "").includes(fold(textOf(element)))) {
        return void [...element.querySelectorAll("input,select,textarea,a[href],button")].forEach(visit);
      }
    }
    const item = itemFor(element, choose);
    const gap = gapAround(element);
    if (item || gap === "\n") endLine();
    else line += gap;
    if (item) return void items.push(...item);
    if (!element.matches("input,textarea,select")) enter(element);
    if (gap === "\n") endLine();
    else line += gap;
  };
  enter(parent);
  endLine();
  // Words beside a control that are its name or its value are given once.
  const once = items.filter((item, at) => item.kind !== "text" || !(isControlSaying(items[at + 1], item.name) || items[at - 1]?.value === item.name));
  const spare = new Set(isSearch ? [] : once.filter((item) => item.isShape).slice(MOST_SHAPES));
  if (!spare.size) return once;
  return [...once.filter((item) => !spare.has(item)), { kind: "note", name: `${spare.size} more shapes of a drawing left out; use search` }];
}

/** @param {Element} element @param {(children: Node[]) => Node[]} choose @returns {Item[] | null} `null` for a mere wrapper */
function itemFor(element, choose) {
  if (element.matches(CODE_EDITORS)) {
    const input = element.querySelector("[role=textbox]") ?? element.querySelector("textarea");
    if (input) return itemFor(input, choose);
  }
  const scrolls = scrollsInside(element);
  const isBusy = element.ariaBusy === "true";
  const isACard = isWholeCard(element);
  const kind = isACard ? "item" : kindOf(element) ?? (element.matches(PROGRESS) ? "progress" : isDisplayed(element) && isClickable(element) ? "clickable" : scrolls || isBusy ? "area" : null);
  if (!kind || (depth >= DEEPEST && !isControl(element) && /^(list|item|section|table|row|cell|area)$/.test(kind))) return null;
  // A region that is still empty has no size, nor has a bar at nought.
  const isEmptyYet = (isBusy || kind === "progress") && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const face = faceOf(element) ?? (isEmptyYet ? element : null);
  if (!face) return isRendered(element) && !isControl(element) ? null : [];
  const control = isControl(element) || kind === "clickable";
  const leaf = takesText(element) || element.matches("select,input,img,svg,canvas,progress,meter") || kind === "frame";
  depth += 1;
  let children = leaf ? [] : itemsIn(element, choose);
  depth -= 1;
  const byContent = !control && /^(row|cell|item|message|area)$/.test(kind) && !element.ariaLabel;
  // A link around a card would say all of the card twice.
  const isAroundACard = control && children.length > 0 && !element.ariaLabel && textOf(element).length > LONGEST_WHOLE_LINK && !!element.querySelector(selectorOf("heading"));
  const first = byContent || isAroundACard ? undefined : steadyNamesOf(element)[0];
  let name = first && (first.grade === 0 || control || element.matches("canvas")) ? first.text : "";
  const value = kind === "progress" ? progressOf(element) : (valueOf(element) ?? undefined);
  if (kind === "image" && !name && !isClickable(element)) return [];
  const holdsControls = children.some((child) => !/^(text|image|note)$/.test(child.kind));
  if (kind === "clickable" && holdsControls) return children;
  if (children.length === 1 && children[0].kind === kind && children[0].name === name && !isBusy) return children;
  /** @type {string[]} */
  let hindered = leaf && !element.matches("select,[type=checkbox],[type=radio],[type=file],[type=range]") ? hindranceStates([face]) : [];
  if (control || kind === "heading") {
    const said = fold(`${name} ${kind === "dropdown" ? value : ""}`);
    /** @param {Item} child */
    const addsNothing = (child) => (child.kind === "text" ? said.includes(fold(child.name)) : child.kind === "image" || (child.kind === "clickable" && said.includes(fold(child.name))));
    hindered = children.find((child) => child.kind === "text" && addsNothing(child) && child.states?.length)?.states ?? hindered;
    children = children.filter((child) => !addsNothing(child));
  }
  if (!control && !leaf && !children.length && !name && !isEmptyYet) return kind === "cell" ? [{ kind, name }] : [];
  const states = [...statesOf(element), ...hindered, ...(scrolls ? ["scrolls"] : []), ...(isACard && isClickable(element) ? ["clickable"] : [])];
  const plain = !control && !name && !states.length;
  if (plain && children.length === 1 && /^(item|section)$/.test(kind) && children[0].kind !== "text") return children;
  const hasValue = value && /field|dropdown|progress/.test(kind);
  return [{
    id: numberOf(element),
    kind,
    name: name.slice(0, 300),
    value: hasValue ? (element.matches("[type=password]") ? "•".repeat(value.length) : value.slice(0, 500)) : undefined,
    states,
    children: depth < DEEPEST ? children : [],
    inView: inViewport(face.getBoundingClientRect()),
    isShape: element instanceof SVGElement && !!element.ownerSVGElement,
    frame: kind === "frame" ? describeFrame(element) : undefined,
  }, ...(depth < DEEPEST ? [] : children)];
}

/** @param {{search: string | null}} question */
export function snapshot({ search }) {
  [isSearch, depth] = [search !== null, 0];
  const skim = search === null ? shortened : skimForSearch(search);
  return itemsIn(document.documentElement, (children) => skim(children).slice(0, 2000));
}
