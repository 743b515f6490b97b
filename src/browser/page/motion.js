// Whether an element has come to rest, so that input is not aimed at where it was a moment ago.

import { forget, lineage } from "./tree.js";
import { LONGEST_ANIMATION, finiteAnimations, isJustMovedByScript, nextFrame } from "./watch.js";

const MOVING_STYLE = /^(transform|translate|scale|rotate|top|left|right|bottom|(inset|margin|padding|gridTemplate|flex)\w*|(min|max)?(width|height))$/i;

/** @param {Animation} animation */
const keyframesOf = ({ effect }) => (effect instanceof KeyframeEffect ? effect.getKeyframes() : []);

/** @param {Animation} animation @param {RegExp} styles */
const animates = (animation, styles) => keyframesOf(animation).some((frame) => Object.keys(frame).some((style) => styles.test(style)));

/** Those that play on the element or on what holds it. @param {Animation[]} animations @param {Element} element */
function playingOn(animations, element) {
  const line = animations.length ? lineage(element) : [];
  return animations.filter(({ effect }) => effect instanceof KeyframeEffect && !effect.pseudoElement && !!effect.target && line.includes(effect.target));
}

/** @param {Animation[]} animations */
async function awaitEndOf(animations) {
  if (!animations.length) return;
  const ends = Promise.allSettled(animations.map(({ finished }) => finished));
  await Promise.race([ends, new Promise((resolve) => setTimeout(resolve, LONGEST_ANIMATION))]);
  forget();
}

/** Dialogs and drawers often ignore clicks until they have slid in. @param {Element} element */
export const awaitArrival = (element) => awaitEndOf(playingOn(finiteAnimations(), element).filter((each) => animates(each, MOVING_STYLE)));

/** Lets what the pointer has left fade out, and what it has come to fade in. */
export const awaitFades = () => awaitEndOf(finiteAnimations().filter((each) => animates(each, /^(opacity|visibility)$/)));

/** @param {Element} element */
export const isFadingOut = (element) =>
  playingOn(finiteAnimations(), element).some((animation) => {
    const isReversed = animation.playbackRate < 0 !== (animation.effect?.getTiming().direction === "reverse");
    const end = keyframesOf(animation).at(isReversed ? 0 : -1);
    return parseFloat(String(end?.opacity)) < 0.1 || end?.visibility === "hidden";
  });

/** A neighbour that grows moves it too. What never ends, such as a pulse, is not waited for. @param {Element} element */
export async function isMoving(element) {
  const willEnd = (/** @type {Animation} */ each) => each.playState === "running" && Number(each.effect?.getComputedTiming().endTime) < Infinity;
  if (!isJustMovedByScript() && !document.getAnimations().some((each) => willEnd(each) && animates(each, MOVING_STYLE))) return false;
  const { left, top, width } = element.getBoundingClientRect();
  await nextFrame();
  await nextFrame();
  forget();
  const now = element.getBoundingClientRect();
  return Math.abs(now.left - left) + Math.abs(now.top - top) + Math.abs(now.width - width) > 1;
}
