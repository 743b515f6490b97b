// Plants a fault in what the page shows: a value with one wrong character, or a message that is not there.

import { kindOf } from "./kinds.js";
import { holderOf, patchOf, placesOf } from "./text.js";
import { elementOf, holds, keepAll, lineage, styleOf } from "./tree.js";

/** @typedef {{count: number, held: number | null}} ValuePlaces */

/** The text that was changed, and what it then said. @type {{node: Text, data: string}[]} */
let changedTexts = [];

/** Where the phrase stands as text, and not in a field or a style. @param {string} phrase */
const writtenPlacesOf = (phrase) =>
  placesOf(document.documentElement, phrase, keepAll).filter((place) => place.length > 0 && place.every(({ node }) => node instanceof Text));

/** @param {{phrase: string, holders: number[]}} question @returns {ValuePlaces} */
export function placesOfValue({ phrase, holders }) {
  const places = writtenPlacesOf(phrase);
  const held = places.findIndex((place) => place.some(({ node }) => holders.some((id) => holds(elementOf(id), holderOf(node)))));
  return { count: places.length, held: held < 0 ? null : held };
}

/** Each character of a place that is no space. @param {import("./text.js").Run[]} place */
const charactersAt = (place) =>
  place.flatMap((run) => {
    const node = /** @type {Text} */ (run.node);
    const { startContainer, startOffset, endContainer, endOffset } = /** @type {Range} */ (patchOf(run).letters);
    const [start, end] = [startContainer === node ? startOffset : 0, endContainer === node ? endOffset : node.length];
    return [...node.data.slice(start, end).matchAll(/\S/gu)].map((found) => ({ node, offset: start + found.index, length: found[0].length }));
  });

/** @param {{phrase: string, index: number, to: string, places: ValuePlaces}} question */
export function changeValue({ phrase, index, to, places: healthy }) {
  const places = writtenPlacesOf(phrase);
  const stillStands = changedTexts.some(({ node, data }) => node.isConnected && node.data === data);
  if (stillStands && healthy.held !== null) return "not";
  const chosen = healthy.held !== null && places.length === healthy.count ? [places[healthy.held]] : places;
  const characters = chosen.flatMap((place) => charactersAt(place)[index] ?? []);
  for (const { node, offset, length } of characters.reverse()) node.replaceData(offset, length, to);
  if (!characters.length) return "not";
  changedTexts = characters.map(({ node }) => ({ node, data: node.data }));
  return "now";
}

/** @param {{lines: string[]}} question */
export function hideMessage({ lines }) {
  const messages = lines.flatMap(writtenPlacesOf).flatMap((place) => {
    const around = lineage(holderOf(place[0].node));
    const floats = around.some((each) => styleOf(each).position === "fixed");
    return around.find((each) => kindOf(each) === "message") ?? (floats ? place.map(({ node }) => holderOf(node)) : []);
  });
  for (const message of messages) /** @type {HTMLElement} */ (message).style.setProperty("display", "none", "important");
  return messages.length ? "now" : "not";
}
