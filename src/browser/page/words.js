// Whole-word matching. `text/words.rs` does the same for text outside the page; one table of cases tests both.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー]/u;
const LETTER = /[\p{L}\p{N}\p{M}_]/u;

/** @param {string | undefined} char */
const inWord = (char) => !!char && LETTER.test(char) && !UNSPACED.test(char);
/** @param {string | undefined} char */
const isDigit = (char) => !!char && /\p{Nd}/u.test(char);

/** What reads as something plainer, or as nothing. */
const VARIANTS = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff‘’“”\u2010-\u2013\u2212…]/g;
/** @type {Record<string, string>} */
const PLAINER = { "‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "‒": "-", "–": "-", "−": "-", "…": "..." };

/** Removes the differences that a reader does not see. @param {string} text */
export function fold(text) {
  if (!/[^\0-~]/.test(text)) return text.toLowerCase();
  return text.normalize("NFC").replace(VARIANTS, (variant) => PLAINER[variant] ?? "").toLowerCase().replaceAll("ς", "σ");
}

/** Folds many texts in one go, which is quicker, and drops their spacing. @param {string[]} texts */
export function squeezed(texts) {
  const folded = fold(texts.join("\0")).replace(/\s+/g, "").split("\0");
  return folded.length === texts.length ? folded : texts.map((text) => fold(text).replace(/\s+/g, ""));
}

/** @param {string} text */
export const tidy = (text) => text.replace(/\u200b/g, "").replace(/\s+/g, " ").trim();

/** @param {string} char */
const literally = (char) => char.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");

/** @param {string[]} chars the folded phrase */
function patternOf(chars) {
  let source = "";
  let spaced = false;
  chars.forEach((char, index) => {
    if (/\s/.test(char)) return void (spaced = true);
    const before = chars[index - (spaced ? 2 : 1)];
    const afterMark = before === "-" || (/[.,:]/.test(before ?? "") && isDigit(chars[index - (spaced ? 3 : 2)]));
    const inNumber = (isDigit(char) && afterMark) || (isDigit(before) && isDigit(chars[index + 1]));
    if (source && ((inWord(before) && inWord(char)) || inNumber)) source += spaced ? "\\s+" : "";
    else if (source) source += "\\s*";
    source += literally(char);
    spaced = false;
  });
  return new RegExp(source, "gu");
}

/** @param {string[]} phrase @param {string[]} before nearest first @param {string[]} after */
function standsAlone(phrase, before, after) {
  const [first, last] = [phrase[0], phrase[phrase.length - 1]];
  if ((inWord(first) && inWord(before[0])) || (inWord(last) && inWord(after[0]))) return false;
  /** @param {string[]} digits */
  const threeDigits = (digits) => digits.slice(0, 3).filter(isDigit).length === 3 && !isDigit(digits[3]);
  const thinSpace = /[\u00a0\u2009\u202f]/;
  if (isDigit(first)) {
    if (/[.,:']/.test(before[0] ?? "") && isDigit(before[1])) return false;
    if (before[0] === "." && !inWord(before[1]) && before[1] !== ".") return false;
    if (thinSpace.test(before[0] ?? "") && isDigit(before[1]) && threeDigits(phrase)) return false;
  }
  if (isDigit(last)) {
    if (/[.,:']/.test(after[0] ?? "") && isDigit(after[1])) return false;
    if (thinSpace.test(after[0] ?? "") && threeDigits(after.slice(1))) return false;
  }
  if (inWord(last) && after[0] === "'" && after[1] === "t") return false;
  /** @param {string[]} side */
  const addressGoesOn = (side) => /[.+-]/.test(side[0] ?? "") && inWord(side[1]);
  return !(phrase.includes("@") && (addressGoesOn(before) || addressGoesOn(after)));
}

/** How many characters on each side of the digits can bear on their sign. */
const SIGN_REACH = 32;
const CURRENCY = String.raw`(?:[a-z]{0,3}\p{Sc}|[a-z]{1,3}\.?\u00a0|(?:aed|ars|aud|bgn|brl|cad|chf|clp|cny|czk|dkk|egp|eur|gbp|hkd|huf|idr|ils` +
  String.raw`|inr|isk|jpy|krw|mxn|myr|ngn|nok|nzd|pln|ron|rub|sar|sek|sgd|thb|twd|uah|usd|vnd|zar|fr|ft|kr|kč|rm|rp|rs|zł|r|s/|q|bs|kn|tl|lei|din|ksh|лв|руб|грн)\.?)`;

/** The notation and the shapes are those of `text/signs.rs`. @param {string} source */
const amountShape = (source) => new RegExp(
  source.replace("«", "(?:^|[\\n\\t:])_*").replace("»", "_*(?:$|[\\r\\n\\t])").replaceAll("_", "[ \\u00a0\\u2009\\u202f]").replaceAll("¤", () => CURRENCY), "u");
const DASH_BEFORE = amountShape("-(?:¤_?)?$");
const RANGE_BEFORE = amountShape("(?:%|[0-9]_?\\p{Sc})$");
const CODE_AND_DASH_BEFORE = amountShape("(?:^|[^\\p{L}\\p{N}])¤-$");
const SPACED_DASH_BEFORE = amountShape("«(¤_*)?-_+(¤_?)?$");
const NOTHING_AFTER = amountShape("^(_?¤)?»");
const DASH_AFTER = amountShape("^(?:_?¤)?-(?:_?¤)?»");
const GROUPS_BEFORE = amountShape("«-?(?:¤_?)?[0-9]{1,3}(?: [0-9]{3})* $");
const GROUPS_AFTER = amountShape("^[0-9]{3}(?: [0-9]{3})*(?:(?:,[0-9]+)?_?¤|,[0-9]{2})»");

/** Where the minus of the digits from `from` to `to` stands, if they surely have one. @param {string} text @param {number} from @param {number} to */
function minusOf(text, from, to) {
  const [before, after] = [text.slice(0, from), text.slice(to)];
  const isAmount = /[.,]/.test(text.slice(from, to));
  const dash = before.search(DASH_BEFORE);
  if (dash >= 0) {
    const joins = inWord(before[dash - 1]) || RANGE_BEFORE.test(before.slice(0, dash));
    if (!joins || (isAmount && CODE_AND_DASH_BEFORE.test(before))) return dash;
  }
  const [lead, rest] = [SPACED_DASH_BEFORE.exec(before), NOTHING_AFTER.exec(after)];
  if (lead && rest) return (lead[1] ?? lead[2] ?? rest[1]) ? before.lastIndexOf("-") : null;
  return isAmount && DASH_AFTER.test(after) ? to + after.indexOf("-") : null;
}

/** Whether a match leaves out the minus of a number in it, or thousands that a plain space sets apart. @param {string} lead @param {string} inner @param {string} rest */
function cutsAnAmount(lead, inner, rest) {
  const numbers = [...inner.matchAll(/[0-9]+(?:[.,'\u00a0\u2009\u202f][0-9]+)*/g)];
  if (!numbers.length) return false;
  const [text, start, end] = [lead + inner + rest, lead.length, lead.length + inner.length];
  const cutsGroups = (/** @type {number} */ at) => GROUPS_AFTER.test(text.slice(at)) && GROUPS_BEFORE.test(text.slice(0, at));
  return cutsGroups(start) || cutsGroups(end + 1) || numbers.some(({ 0: digits, index }) => {
    const minus = minusOf(text, start + index, start + index + digits.length);
    return minus !== null && (minus < start || minus >= end);
  });
}

/**
 * Makes a search for `phrase` in folded text.
 * @param {string} phrase
 * @returns {(folded: string) => [number, number][]} where each match starts and ends
 */
export function searchFor(phrase) {
  const chars = [...tidy(fold(phrase))];
  if (!chars.length) return () => [];
  const pattern = patternOf(chars);
  return (folded) => {
    /** @type {[number, number][]} */
    const spans = [];
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(folded)); ) {
      const [start, end] = [match.index, match.index + match[0].length];
      const [lead, rest] = [folded.slice(Math.max(0, start - SIGN_REACH), start), folded.slice(end, end + SIGN_REACH)];
      if (standsAlone(chars, [...lead.slice(-6)].reverse(), [...rest.slice(0, 10)]) && !cutsAnAmount(lead, match[0], rest)) spans.push([start, end]);
      else pattern.lastIndex = start + chars[0].length;
    }
    return spans;
  };
}
