// Finds what a label stands for: the rest of its line, the next cell, its definition, or the block beside or below it.

import { CELLS, cellsOfRow, cellsUnder, ownerRowOf } from "./columns.js";
import { isHeaderRow, selectorOf } from "./kinds.js";
import { commonHolderOf, hindranceToAny, passageOf, textInCells } from "./passages.js";
import { isRendered } from "./sight.js";
import { framesIn, holderOf, piecesOf, placesOf, textOf } from "./text.js";
import { childrenOf, elementOf, holds, keepAll, lineage, memoized, numberOf, parentOf, styleOf } from "./tree.js";
import { fold, searchFor, tidy } from "./words.js";

/** @typedef {import("./text.js").Piece & {start: number, end: number}} Span */
/** @typedef {{text: string, spans: Span[]}} Flow a block's text, and where each piece of it stands */
/** @typedef {{elements: Element[]} | {pieces: import("./text.js").Piece[], holder: Element}} LabelledValue */

/** What may stand between a label and its value. */
const AFTER_LABEL = /^[ \t\u00a0]*(\([^()\n]*\))?[ \t\u00a0*]*([:：=])?[ \t\u00a0]*/;
const STARTS_A_LINE = /(^|[\n·|•]|[.,;] | [-–—] )[\s*]*$/;
/** With no colon, only these tell a value from the rest of a longer label. */
const STARTS_A_VALUE = /^([-−+(#]|\p{N}|\p{Lu}{0,3}\p{Sc}|\p{Lu}{3}\s\p{N}|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\p{Ll}*\.? \p{N})/u;
const ENDS_IN_A_PREPOSITION = /\b(to|by|as|on|at|for|from|is|of|until)$/i;
const NEXT_LABEL = /(\s*[·|•]\s*|[,;.]\s+|\s[-–—]\s)\p{L}[\p{L} ]{0,30}[:：](?!\/\/)|\s\p{Lu}\p{L}+( \p{Ll}+){0,2}[:：](\s|$)/u;
const IS_A_LABELLED_LINE = /^\p{L}[\p{L} ]{0,30}[:：](\s|$)/u;
const NO_LABEL = "button,option,select,input,textarea,[role=button],[role=option],[role=tab],[role=menuitem]";

const boxAround = memoized((/** @type {Element} */ element) =>
  lineage(element).find((each) => !/^(inline|contents)$/.test(styleOf(each).display)) ?? element);

const flowOf = memoized((/** @type {Element} */ box) => {
  let text = "";
  const spans = piecesOf(box).map((piece) => ({ ...piece, start: text.length, end: (text += piece.text).length }));
  return { text, spans };
});

/** The pieces from `start` to `end`, cut to fit. @param {Flow} flow @param {number} start @param {number} end */
const piecesBetween = (flow, start, end) =>
  flow.spans.filter((span) => span.end > start && span.start < end).map((span) => ({ ...span, text: flow.text.slice(Math.max(start, span.start), Math.min(end, span.end)) }));

/** @param {import("./text.js").Piece[]} pieces */
const holdersOfText = (pieces) => pieces.flatMap(({ text, node }) => (node && text.trim() ? holderOf(node) : []));

/** Whether two elements are set alike, as the labels of one list are. @param {Element} a @param {Element} b */
const areSetAlike = (a, b) =>
  a.localName === b.localName && a.className === b.className && styleOf(a).font === styleOf(b).font && styleOf(a).color === styleOf(b).color;

/** @param {Element} element */
const readsAsALabel = (element) => element.matches("th,dt,[role=rowheader],[role=term]") || IS_A_LABELLED_LINE.test(textOf(element));

/** Where the value that starts at `start` ends: at its line's end, or at the next label. @param {Flow} flow @param {number} start @param {Element | null} label its own element @param {boolean} hasColon */
function endOfValue(flow, start, label, hasColon) {
  const [line] = flow.text.slice(start).split("\n", 1);
  const later = flow.spans.filter((span) => span.node && span.start >= start && span.start < start + line.length);
  const isLikeTheLabel = (/** @type {Span} */ span) => !!label && !!span.node && areSetAlike(holderOf(span.node), label);
  const isSetApart = later.length > 0 && !isLikeTheLabel(later[0]);
  const marked = later.find((span) => /^\s*\p{L}[\p{L} ]{0,30}[:：]\s*$/u.test(span.text) || (isSetApart && isLikeTheLabel(span)));
  const upTo = marked ? line.slice(0, marked.start - start) : line;
  const cuts = [upTo.length, upTo.search(NEXT_LABEL), hasColon ? -1 : upTo.search(/[·|•]/)];
  return start + upTo.slice(0, Math.min(...cuts.filter((cut) => cut >= 0))).replace(/[\s,;·|•]+$/, "").length;
}

/** @param {Element} cell @returns {{value: LabelledValue, rank: number} | null} */
function valueBesideCell(cell) {
  const row = ownerRowOf(cell);
  if (!row) return null;
  const cells = cellsOfRow(row);
  const isColumnHeader = cell.matches("thead *,[scope=col],[role=columnheader]") || (isHeaderRow(row) && cells.every((each) => each.matches("th")));
  if (isColumnHeader) {
    const below = cellsUnder(cell).filter((each) => !each.closest("tfoot"));
    return below.length === 1 ? { value: { elements: below }, rank: 1 } : null;
  }
  const later = cells.slice(cells.indexOf(cell) + 1).filter((each) => textOf(each) !== ":");
  const filled = later.filter((each) => textOf(each));
  if (!later.length) return null;
  // Totals are set under the last column, and their currency in a cell of its own.
  const isOneAmount = filled.length === 1 || (filled.length === 2 && /^\p{Sc}$/u.test(textOf(filled[0])));
  return { value: { elements: isOneAmount && (filled[0] === later[0] || !readsAsALabel(filled[0])) ? filled : [later[0]] }, rank: 0 };
}

/** @param {Element} element */
const drawnChildrenOf = (element) =>
  childrenOf(element).filter((child) => child instanceof Element).filter((child) => isRendered(child) && !child.matches("br,hr"));

/** @param {Element} label @param {Element} other */
function standsBelow(label, other) {
  const [upper, lower] = [label.getBoundingClientRect(), other.getBoundingClientRect()];
  return lower.top >= upper.bottom - 4 && lower.top < upper.bottom + 60 && lower.left < upper.right - 2 && lower.right > upper.left + 2;
}

/** @param {Element} label @param {Element} other */
function standsBeside(label, other) {
  const [one, next] = [label.getBoundingClientRect(), other.getBoundingClientRect()];
  return next.top < one.bottom - 2;
}

/** The value of a label that fills its block. @param {Element} box @param {boolean} hasColon @returns {Element[] | null} */
function blocksAfter(box, hasColon) {
  const words = textOf(box);
  let label = box;
  for (let outer; (outer = parentOf(label)) && outer !== document.body && drawnChildrenOf(outer).at(-1) === label && textOf(outer) === words; ) label = outer;
  const outer = parentOf(label);
  if (!outer || (label.matches("li") && !hasColon)) return null;
  const siblings = drawnChildrenOf(outer);
  const later = siblings.slice(siblings.indexOf(label) + 1);
  const filled = siblings.length > 3 ? [] : siblings.filter((each) => each !== label && textOf(each));
  // Labels side by side, with their values in the next line.
  const nextLine = [...later, ...(outer.nextElementSibling ? drawnChildrenOf(outer.nextElementSibling) : [])];
  const neighbours = siblings.filter((each) => each !== label && Math.abs(each.getBoundingClientRect().top - label.getBoundingClientRect().top) < 2);
  const below = neighbours.length && neighbours.every((each) => areSetAlike(each, label)) && nextLine.find((each) => standsBelow(label, each));
  if (below && !areSetAlike(below, label)) return [below];
  // A figure over its caption.
  if (!later.length) return !hasColon && filled.length === 1 && /^\S*\p{N}\S*( \S+)?$/u.test(textOf(filled[0])) ? filled : null;
  const next = !textOf(later[0]) && filled.length === 1 && later.includes(filled[0]) && !readsAsALabel(filled[0]) ? filled[0] : later[0];
  const isNextPair = readsAsALabel(next) && !standsBeside(label, next) && areSetAlike(next, label);
  if (isNextPair || /[:：]$/.test(textOf(next)) || (label !== box && areSetAlike(next, label) && drawnChildrenOf(next).length > 1)) return null;
  return !textOf(next) || standsBeside(label, next) || standsBelow(label, next) ? [next] : null;
}

/** @param {Element} term */
function definitionsOf(term) {
  const siblings = drawnChildrenOf(/** @type {Element} */ (parentOf(term)));
  const later = siblings.slice(siblings.indexOf(term) + 1);
  const end = later.findIndex((each) => !each.matches("dd,[role=definition]"));
  return end < 0 ? later : later.slice(0, end);
}

/**
 * The value of the words from `start` to `end` of a block, if they are a whole label. Lower ranks are surer.
 * @param {Element} box @param {number} start @param {number} end
 * @returns {{value: LabelledValue, rank: number} | null}
 */
function valueOfLabel(box, start, end) {
  const flow = flowOf(box);
  const holders = holdersOfText(piecesBetween(flow, start, end));
  if (!holders.length || boxAround(holders[0]) !== box || holders[0].closest(NO_LABEL)) return null;
  const [before, words] = [flow.text.slice(Math.max(0, start - 200), start), flow.text.slice(start, end)];
  const [gap, aside, colon] = /** @type {RegExpExecArray} */ (AFTER_LABEL.exec(flow.text.slice(end, end + 200)));
  const holder = commonHolderOf(holders);
  const own = holder !== box && tidy(textOf(holder).replace(/[\s*:：]+$/, "")) === tidy(words) ? holder : null;
  const followsAPair = !!colon && /[:：][^\n]*\S\s+$/.test(before);
  if (!STARTS_A_LINE.test(before) && !(own && (colon || !/\p{L}\s*$/u.test(before))) && !followsAPair) return null;
  if (!colon && holder.closest("a[href]") && !holder.closest(`${CELLS},dt`)) return null;

  const hasNote = !!aside && /\p{L}/u.test(aside);
  const from = end + (aside && !hasNote && !colon ? gap.indexOf("(") : gap.length);
  const rank = (hasNote ? 2 : 0) + (holder.closest(selectorOf("heading")) && !colon ? 1 : 0);
  const inFlow = (/** @type {number} */ at) => ({ value: { pieces: piecesBetween(flow, at, endOfValue(flow, at, own, !!colon)), holder: box }, rank });
  const [line] = flow.text.slice(from).split("\n", 1);
  const control = holder.closest("label")?.control;
  if (control && isRendered(control) && !control.matches("[type=checkbox],[type=radio]")) return { value: { elements: [control] }, rank };
  if (line.trim()) {
    const isWhole = colon || (own ? !IS_A_LABELLED_LINE.test(line) : ENDS_IN_A_PREPOSITION.test(words) || (STARTS_A_VALUE.test(line) && !/^\S+[:：]\s/.test(line)));
    return isWhole ? inFlow(from) : null;
  }
  const next = flow.spans.find((span) => span.node && span.start >= from && span.text.trim());
  const nothing = colon ? { value: { pieces: [], holder }, rank } : null;
  if (next?.node) {
    const block = lineage(holderOf(next.node)).findLast((each) => each !== box && holds(box, each) && boxAround(each) === each);
    if (IS_A_LABELLED_LINE.test(flow.text.slice(next.start, next.start + 40).trimStart())) return nothing;
    return block ? { value: { elements: [block] }, rank } : inFlow(next.start);
  }
  if (flow.text.slice(0, start).trim().replace(/^\*/, "")) return nothing;
  const wrapper = lineage(box).slice(0, 4).find((each) => each.matches(`${CELLS},dt,[role=term]`) && textOf(each) === textOf(box));
  if (wrapper?.matches(CELLS)) {
    const beside = valueBesideCell(wrapper);
    return beside ? { value: beside.value, rank: rank + beside.rank } : nothing;
  }
  const elements = wrapper ? definitionsOf(wrapper) : blocksAfter(box, !!colon);
  return elements?.length ? { value: { elements }, rank } : nothing;
}

/** @param {LabelledValue} value */
function regionOfValue(value) {
  if ("elements" in value) {
    const { elements } = value;
    const hindrance = hindranceToAny(elements.flatMap((element) => piecesOf(element)));
    return { anchor: numberOf(elements[0]), container: numberOf(commonHolderOf(elements)), passages: [passageOf(elements)], hindrance };
  }
  const text = textInCells(value.pieces);
  const holders = holdersOfText(value.pieces);
  const holder = holders.length ? commonHolderOf(holders) : value.holder;
  if (textOf(holder) === tidy(text)) return regionOfValue({ elements: [holder] });
  // Only elements that lie wholly in the value are part of it.
  const inner = [...new Set(holders.flatMap((each) => lineage(each).filter((part) => part !== holder && holds(holder, part) && tidy(text).includes(textOf(part)))))];
  const passage = { ids: inner.map(numberOf), text, held: "", hasFrames: false, isFooter: false, isAside: false };
  return { anchor: numberOf(holder), container: numberOf(holder), passages: [passage], hindrance: hindranceToAny(value.pieces) };
}

/** Each value that has this label. @param {{scope: number | null, label: string}} question */
export function labelledValues({ scope, label }) {
  const container = elementOf(scope);
  const words = label.replace(/[\s:：]+$/, "");
  const search = searchFor(words);
  const boxes = new Set(placesOf(container, words, keepAll).flatMap((place) => (place.length ? boxAround(holderOf(place[0].node)) : [])));
  const found = [...boxes].flatMap((box) => {
    // Letter by letter, so that places in it are places in the text.
    const folded = flowOf(box).text.replace(/[^]/g, (char) => (fold(char).length === 1 ? fold(char) : char));
    const isInScope = (/** @type {[number, number]} */ [start, end]) => holdersOfText(piecesBetween(flowOf(box), start, end)).every((each) => holds(container, each));
    return search(folded).filter(isInScope).flatMap(([start, end]) => valueOfLabel(box, start, end) ?? []);
  });
  const best = found.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  return { regions: found.filter(({ rank }) => rank === best).map(({ value }) => regionOfValue(value)), frames: framesIn(container) };
}
