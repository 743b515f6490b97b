// Which elements a stylesheet may add text to. Asking each element takes too long on a big page.

import { hosts, rootOf, select } from "./tree.js";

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
 * @returns {string[]}
 */
function selectorsIn(rules, outer) {
  if (!rules) return ["*"];
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rulesOf(rule.styleSheet), null) : [];
    const { selectorText, style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    const content = style?.getPropertyValue("content");
    if (!content && !cssRules?.length) return [];
    const whole = selectorText?.replaceAll("&", `:is(${outer ?? "*"})`).replace(/(^|[\s,>+~])(?=::)/g, "$1*").replace(PSEUDO, "");
    const selector = whole && /:scope|:host|::/.test(whole) ? "*" : (whole ?? outer);
    const own = content && mayBeWords(content) ? [selector ?? "*"] : [];
    return cssRules ? [...own, ...selectorsIn(cssRules, selector)] : own;
  });
}

/** Whether a value of `content` may draw letters or digits, unlike a bullet or an icon. @param {string} content */
const mayBeWords = (content) => /\b(attr|var)\(|^inherit$/.test(content) || /"[^"]*[\p{L}\p{N}]/u.test(content);

/** At least all elements with words in a `::before` or `::after`. */
export function givenText() {
  const roots = [document, ...hosts(document).flatMap((host) => rootOf(host) ?? [])];
  const sheets = new Set(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]));
  const selectors = new Set([...sheets].flatMap((sheet) => selectorsIn(rulesOf(sheet), null)));
  const usable = [...selectors].map((selector) => (CSS.supports(`selector(:is(${selector}))`) ? selector : "*"));
  return usable.length ? select(document.documentElement, `:is(${usable.join()})`) : [];
}
