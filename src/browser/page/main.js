// The entry point in our isolated world: one function that answers the program's questions.

import { handOverClipboard, hearClipboard } from "./clipboard.js";
import { surroundings } from "./colours.js";
import { count, possibleCard } from "./count.js";
import { flawOf } from "./doubts.js";
import { hindrance, links, looks, place, placeOfFrame } from "./evidence.js";
import { describe } from "./describe.js";
import { around, find, inspect, namesOnOffer } from "./find.js";
import { refused } from "./kinds.js";
import { beginChoice, choiceOutcome, markOption, pickOption, popupOf, setValue } from "./choices.js";
import { dropCopies, hasReadDrop, noteDragOver, welcomesDrop } from "./drops.js";
import { awaitFades } from "./motion.js";
import { fieldInFocus, hotspots, notePointer, thingAt } from "./pointing.js";
import { endPress, followPress, guardPress, noteButtonDown } from "./press.js";
import { reach, scrollOn, scrollTo, throughFrame, wheelPlace } from "./reach.js";
import { afterKey, keyboardAt, typedOutcome } from "./typing.js";
import { columns } from "./columns.js";
import { fieldError } from "./field-errors.js";
import { labelledValues } from "./labelled.js";
import { heldBy, members, passage, textHindrance } from "./passages.js";
import { elementStates, isOnScreen, passkeyPrompt, scrollAround, scrollBack } from "./states.js";
import { restraint } from "./restraint.js";
import { snapshot } from "./snapshot.js";
import { hearSigns, stillness } from "./stillness.js";
import { changeValue, hideMessage, placesOfValue } from "./tampering.js";
import { CODE_EDITORS, findText, isBlank, readText, typed } from "./text.js";
import { candidates, cardsShowing, closedMenus, newDialog, noteUse, traitsOf } from "./traits.js";
import { Gone, adoptRoot, elementIfThere, focused, forget, numberOf, rootListeners } from "./tree.js";
import { beginStep, isBusy, nextFrame, startWatching, version } from "./watch.js";
import { fold, tidy } from "./words.js";

/** Each is declared, with its question and answer, in `../script/`. @type {Record<string, (question: any) => unknown>} */
const ANSWERS = {
  around, beginStep, count, describe, find, findText, handOverClipboard, hindrance, inspect, isBlank, isBusy, keyboardAt, links, looks,
  namesOnOffer, nextFrame, pickOption, place, placeOfFrame, popupOf, possibleCard, reach, readText, restraint, scrollOn, scrollTo, setValue,
  snapshot, stillness, throughFrame, version, wheelPlace,
  afterKey, awaitFades, beginChoice, choiceOutcome, dropCopies, endPress, flawOf, followPress, hasReadDrop, markOption, typedOutcome, welcomesDrop,
  columns, elementStates, fieldError, heldBy, isOnScreen, labelledValues, members, passage, passkeyPrompt, scrollAround, scrollBack, textHindrance,
  candidates, cardsShowing, closedMenus, newDialog, traitsOf,
  fieldInFocus, hotspots, notePointer, thingAt,
  changeValue, hideMessage, placesOfValue,
  title: () => document.title,
  isParsed: () => document.readyState !== "loading",
};

/** @param {EventTarget} root */
const hearComplaints = (root) => root.addEventListener("invalid", (event) => event.target && refused.add(event.target), true);

addEventListener("proofwalk-carrier", (event) => {
  const carrier = /** @type {Element} */ (/** @type {MouseEvent} */ (event).relatedTarget);
  carrier.addEventListener("proofwalk-root", () => adoptRoot(/** @type {ShadowRoot} */ (carrier.getRootNode())));
});
hearInput();
hearComplaints(window);
rootListeners.push(hearComplaints);
startWatching();
hearSigns();

function hearInput() {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "contextmenu"]) {
    addEventListener(type, guardPress, true);
  }
  addEventListener("mousedown", noteButtonDown);
  addEventListener("dragover", noteDragOver, true);
  addEventListener("keydown", noteTyping, true);
  addEventListener("beforeinput", noteTyping, true);
  addEventListener("pointerdown", noteUse, true);
  addEventListener("keydown", noteUse, true);
  hearClipboard();
}

/** @param {Event} event */
function noteTyping(event) {
  const field = focused();
  const writes = event instanceof KeyboardEvent ? [...event.key].length === 1 && !event.ctrlKey : true;
  if (field && event.isTrusted && writes) typed.fields.add(field.closest(CODE_EDITORS) ?? field);
}

/**
 * @param {string} name
 * @param {unknown} question
 * @param {{typed: string[], backdrop: import("./colours.js").Colour | null}} setting
 */
async function answer(name, question, setting) {
  forget();
  // `document.open()`, with which editors fill their frames, removes all listeners.
  hearInput();
  typed.texts = setting.typed.map((text) => tidy(fold(text)));
  surroundings.backdrop = setting.backdrop;
  try {
    const answer = await ANSWERS[name](question);
    return answer === undefined ? "nothing" : { answer };
  } catch (error) {
    if (error instanceof Gone) return "gone";
    throw error;
  }
}

// Nodes cannot be sent as values, so the calls that give or take one stand apart.
Object.assign(globalThis, { proofwalk: Object.assign(answer, { adoptRoot, elementIfThere, numberOf }) });
