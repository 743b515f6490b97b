// Finds the message that is tied to a field, or stands beside it and no other.

import { inkOf } from "./colours.js";
import { complaintAbout, faceOf, kindOf, labelsOf } from "./kinds.js";
import { commonHolderOf, hindranceToAny, passageOf } from "./passages.js";
import { isDisplayed } from "./sight.js";
import { labellersOf } from "./spoken.js";
import { holderOf, piecesOf, textOf } from "./text.js";
import { elementOf, holds, lineage, numberOf, parentOf, select } from "./tree.js";

const FIELDS = "input:not([type=hidden],[type=submit],[type=button],[type=reset]),select,textarea,[contenteditable],[role=combobox],[role=textbox],[role=checkbox],[role=switch]";
const ERROR_NAMES = /(^|[\s_-])(err|errors?|errorlist|invalid|danger)($|[\s_-])/;
const HINT_NAMES = /hint|help|descr|note|counter|success|(^|[\s_-])valid/;
/** Pixels within which a message above the first field could be about it. */
const NEAR_A_FIELD = 30;

/** Its class and id, with `errorText` as `error-text`. @param {Element} element */
const markupWordsOf = (element) => `${element.getAttribute("class") ?? ""} ${element.id}`.replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase();

/** @param {Element} element */
function isInRed(element) {
  const node = piecesOf(element).find((piece) => piece.node)?.node;
  const [red, green, blue] = inkOf(node ? holderOf(node) : element);
  return red > 120 && red > green * 1.8 && red > blue * 1.5;
}

/** @param {Element} element */
const looksLikeAnError = (element) =>
  element.matches("[role=alert],[aria-live=assertive]") || ERROR_NAMES.test(markupWordsOf(element)) || isInRed(element);
/** @param {Element} element */
const looksLikeAHint = (element) => element.matches("small") || HINT_NAMES.test(markupWordsOf(element));
/** @param {Element} element */
const saysSomething = (element) => isDisplayed(element) && /\p{L}/u.test(textOf(element));
/** @param {Element} field */
const isMarkedInvalid = (field) => complaintAbout(field) !== null || ERROR_NAMES.test(markupWordsOf(field).replace(/\S*:\S*/g, ""));

/** @param {Element} field */
function messagesTiedTo(field) {
  const labels = labelsOf(field).filter((label) => !holds(label, field) && ERROR_NAMES.test(markupWordsOf(label)) && labelsOf(field).length > 1);
  return { named: [...(field.ariaErrorMessageElements ?? []), ...labels], described: [...(field.ariaDescribedByElements ?? [])] };
}

/** The outermost elements in `area` that hold words, and no field, label or control. @param {Element} area @param {Element[]} fields */
function remarksIn(area, fields) {
  const labels = fields.flatMap((field) => [...labelsOf(field), ...labellersOf(field)]);
  const isOfALabel = (/** @type {Element} */ element) =>
    labels.some((label) => holds(element, label) || (holds(label, element) && !ERROR_NAMES.test(markupWordsOf(element)) && !element.matches("[role=alert]")));
  const all = select(area, "*").filter((element) =>
    !element.closest("button,a[href],select,legend,h1,h2,h3,h4,h5,h6") && !fields.some((field) => holds(element, field) || holds(field, element)) && !isOfALabel(element) && saysSomething(element));
  const outermost = (/** @type {Element[]} */ some) => some.filter((element) => !some.some((outer) => outer !== element && holds(outer, element)));
  const errors = outermost(all.filter((element) => looksLikeAnError(element) && !all.some((inner) => inner !== element && holds(element, inner) && looksLikeAHint(inner) && !looksLikeAnError(inner))));
  return { errors, others: outermost(all).filter((element) => !errors.some((error) => holds(element, error))) };
}

/** @param {Element} message @param {Element} field */
function gapToField(message, field) {
  const box = message.getBoundingClientRect();
  return Math.min(...[faceOf(field) ?? field, ...labelsOf(field)].map((part) => {
    const other = part.getBoundingClientRect();
    return Math.hypot(Math.max(0, other.left - box.right, box.left - other.right), Math.max(0, other.top - box.bottom, box.top - other.bottom));
  }));
}

/** The fields that a message among several could be about. @param {Element} message @param {Element[]} fields @returns {{owners: Element[], isSure: boolean}} */
function fieldsBeside(message, fields) {
  const follows = (/** @type {Element} */ part) => !!(part.compareDocumentPosition(message) & Node.DOCUMENT_POSITION_FOLLOWING);
  const sure = (/** @type {Element[]} */ owners) => ({ owners, isSure: true });
  const holder = lineage(message).find((each) => fields.some((field) => holds(each, field)));
  const near = fields.filter((field) => holder && holds(holder, field));
  const isForm = !!holder?.matches("form,body,main,dialog,[role=dialog]");
  if (near.length === 1 && !isForm) return sure(near);
  const [before, after] = [near.findLast(follows), near.find((field) => !follows(field))];
  if (after && labelsOf(after).some(follows)) return sure([after]);
  if (!before) return { owners: after && gapToField(message, after) < NEAR_A_FIELD ? [after] : [], isSure: false };
  if (!after) {
    const isPastTheButtons = select(holder ?? message, "button,[type=submit]").some((button) => follows(button) && before.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);
    return sure(isPastTheButtons || gapToField(message, before) > NEAR_A_FIELD * 2 ? [] : [before]);
  }
  const invalid = [before, after].filter(isMarkedInvalid);
  const lead = gapToField(message, after) - gapToField(message, before);
  const previous = message.previousElementSibling;
  const isNextToIt = previous === before || (!!previous?.matches("label") && holds(previous, before));
  if (isNextToIt || lead > 2) return sure([before]);
  return invalid.length === 1 ? sure(invalid) : lead < -2 ? sure([after]) : { owners: [before, after], isSure: false };
}

/** @param {Element} field @returns {{messages: Element[], doubt: string | null}} */
function errorsOf(field) {
  const found = (/** @type {Element[]} */ messages) => ({ messages, doubt: null });
  const tied = messagesTiedTo(field);
  const described = tied.described.filter(saysSomething);
  const marked = [...new Set([...tied.named.filter(saysSomething), ...described.filter(looksLikeAnError)])];
  if (marked.length) return found(marked);

  const area = field.closest("form,dialog,[role=dialog]") ?? lineage(parentOf(field)).slice(0, 6).findLast((each) => each !== document.documentElement) ?? field;
  // The radios of one group, and the parts of one widget, are one field.
  const isPartOfIt = (/** @type {Element} */ other) =>
    holds(field, other) || holds(other, field) || (field.matches("[type=radio][name]") && other.getAttribute("name") === field.getAttribute("name"));
  const all = select(area, FIELDS).filter((other) => other === field || faceOf(other));
  const fields = all.filter((other) => other === field || !isPartOfIt(other));
  if (!fields.includes(field)) fields.push(field);
  const tiedElsewhere = fields.filter((other) => other !== field).flatMap((other) => Object.values(messagesTiedTo(other)).flat());
  const placed = (/** @type {Element[]} */ remarks) =>
    remarks.filter((remark) => !tiedElsewhere.some((other) => holds(other, remark) || holds(remark, other)))
      .map((remark) => ({ remark, ...fieldsBeside(remark, fields) })).filter(({ owners }) => owners.includes(field));
  const remarks = remarksIn(area, [...all, field]);
  const errors = placed(remarks.errors);
  if (errors.some(({ isSure }) => isSure)) return found(errors.filter(({ isSure }) => isSure).map(({ remark }) => remark));
  if (errors.length) return { messages: [], doubt: `"${textOf(errors[0].remark)}" stands near it, but may be about something else` };

  const isAfterIt = (/** @type {Element} */ remark) => field.compareDocumentPosition(remark) & Node.DOCUMENT_POSITION_FOLLOWING && !remark.matches("label");
  const beside = placed(remarks.others).filter(({ remark, isSure }) => isSure && isAfterIt(remark)).map(({ remark }) => remark);
  const unmarked = [...new Set([...described, ...beside])].filter((remark) => !looksLikeAHint(remark));
  if (unmarked.length === 1 && field.ariaInvalid === "true") return found(unmarked);
  if (unmarked.length) return { messages: [], doubt: `nothing says whether "${textOf(unmarked[0])}" is an error or a hint` };
  return { messages: [], doubt: complaintAbout(field) ? "the browser itself refuses it, with no message on the page; check that it is invalid" : null };
}

/** @param {{id: number}} question */
export function fieldError({ id }) {
  const element = elementOf(id);
  const { messages, doubt } = errorsOf((element instanceof HTMLLabelElement && element.control) || element);
  if (!kindOf(element) && !element.matches("label")) return { region: null, doubt: "it is not a field" };
  const region = messages.length
    ? { anchor: numberOf(messages[0]), container: numberOf(commonHolderOf(messages)), passages: [passageOf(messages)], hindrance: hindranceToAny(messages.flatMap((message) => piecesOf(message))) }
    : null;
  return { region, doubt };
}
