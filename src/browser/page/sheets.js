// What only the stylesheets tell, or tell sooner: which elements they may add text to, and which a hover brings out.

import { hosts, memoized, rootOf, select } from "./tree.js";

const PSEUDO = /::(before|after)\b/g;

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    // It is from another site.
    return undefined;
  }
}

/**
 * @param {CSSRuleList | undefined} rules `undefined` if they cannot be read
 * @param {string | null} outer the selector of the rule that they are nested in
 * @param {(style: CSSStyleDeclaration) => boolean} isSought
 * @returns {string[]}
 */
function selectorsIn(rules, outer, isSought) {
  if (!rules) return ["*"];
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rulesOf(rule.styleSheet), null, isSought) : [];
    const { selectorText, style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    const isOwn = !!style && isSought(style);
    if (!isOwn && !cssRules?.length) return [];
    const whole = selectorText?.replaceAll("&", `:is(${outer ?? "*"})`).replace(/(^|[\s,>+~])(?=::)/g, "$1*").replace(PSEUDO, "");
    const selector = whole && /:scope|:host|::/.test(whole) ? "*" : (whole ?? outer);
    const own = isOwn ? [selector ?? "*"] : [];
    return cssRules ? [...own, ...selectorsIn(cssRules, selector, isSought)] : own;
  });
}

/** Whether a value of `content` may draw letters or digits, unlike a bullet or an icon. @param {string} content */
const mayBeWords = (content) => /\b(attr|var)\(|^inherit$/.test(content) || /"[^"]*[\p{L}\p{N}]/u.test(content);

/** @param {(style: CSSStyleDeclaration) => boolean} isSought */
function selectorsOfRules(isSought) {
  const roots = [document, ...hosts(document).flatMap((host) => rootOf(host) ?? [])];
  const sheets = new Set(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]));
  return [...new Set([...sheets].flatMap((sheet) => selectorsIn(rulesOf(sheet), null, isSought)))];
}

const HOVER = /:not\(:hover\)|(?<!\\):hover\b/g;

/** A selector for what a hover, on it or near it, gives another value of a style. */
export const changedByHover = memoized((/** @type {"display" | "visibility" | "opacity"} */ name) => {
  const hovered = selectorsOfRules((style) => !!style.getPropertyValue(name)).filter((selector) => selector.search(HOVER) >= 0);
  return `:is(${hovered.map((selector) => selector.replace(HOVER, ":is(*)")).join()})`;
});

/** At least all elements with words in a `::before` or `::after`. */
export function givenText() {
  const usable = selectorsOfRules((style) => mayBeWords(style.getPropertyValue("content"))).map((selector) => (CSS.supports(`selector(:is(${selector}))`) ? selector : "*"));
  return usable.length ? select(document.documentElement, `:is(${usable.join()})`) : [];
}
