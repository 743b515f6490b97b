// Whole-word matching. `walk/words.rs` does the same for text outside the page; one table of cases tests both.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー]/u;
const LETTER = /[\p{L}\p{N}\p{M}_]/u;

/** @param {string | undefined} char */
const inWord = (char) => !!char && LETTER.test(char) && !UNSPACED.test(char);
/** @param {string | undefined} char */
const isDigit = (char) => !!char && /\p{Nd}/u.test(char);
/** @param {string | undefined} char */
const isCurrency = (char) => !!char && /\p{Sc}/u.test(char);

/** Removes the differences that a reader does not see. @param {string} text */
export function fold(text) {
  if (/^[ -~\s]*$/.test(text) && !/[\u00a0\u2009\u202f]/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFC")
    .replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\u2010-\u2013\u2212]/g, "-")
    .replace(/…/g, "...")
    .toLowerCase()
    .replace(/ς/g, "σ");
}

/** @param {string} text */
export const tidy = (text) => text.replace(/\u200b/g, "").replace(/\s+/g, " ").trim();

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
    source += char.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
    spaced = false;
  });
  return new RegExp(source, "gu");
}

/** @param {string[]} phrase @param {string[]} before nearest first @param {string[]} after */
function standsAlone(phrase, before, after) {
  const [first, last] = [phrase[0], phrase[phrase.length - 1]];
  if ((inWord(first) && inWord(before[0])) || (inWord(last) && inWord(after[0]))) return false;
  /** @param {number} at */
  const minus = (at) => before[at] === "-" && !inWord(before[at + 1]);
  /** @param {string[]} digits */
  const threeDigits = (digits) => digits.slice(0, 3).filter(isDigit).length === 3 && !isDigit(digits[3]);
  const thinSpace = /[\u00a0\u2009\u202f]/;
  if (isDigit(first)) {
    if (/[.,:']/.test(before[0] ?? "") && isDigit(before[1])) return false;
    if (before[0] === "." && !inWord(before[1]) && before[1] !== ".") return false;
    if (minus(0) || (isCurrency(before[0]) && minus(1))) return false;
    if (thinSpace.test(before[0] ?? "") && isDigit(before[1]) && threeDigits(phrase)) return false;
  }
  if (isCurrency(first) && minus(0)) return false;
  if (isDigit(last)) {
    if (/[.,:']/.test(after[0] ?? "") && isDigit(after[1])) return false;
    if (thinSpace.test(after[0] ?? "") && threeDigits(after.slice(1))) return false;
  }
  if (inWord(last) && after[0] === "'" && after[1] === "t") return false;
  /** @param {string[]} side */
  const addressGoesOn = (side) => /[.+-]/.test(side[0] ?? "") && inWord(side[1]);
  return !(phrase.includes("@") && (addressGoesOn(before) || addressGoesOn(after)));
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
    for (let match; spans.length < 50 && (match = pattern.exec(folded)); ) {
      const [start, end] = [match.index, match.index + match[0].length];
      const before = [...folded.slice(Math.max(0, start - 6), start)].reverse();
      if (standsAlone(chars, before, [...folded.slice(end, end + 10)])) spans.push([start, end]);
      else pattern.lastIndex = start + chars[0].length;
    }
    return spans;
  };
}

/**
 * Makes a quick test that is true for at least all text that holds the phrase.
 * @param {string} phrase
 * @returns {(text: string, apart?: () => string) => boolean} `apart` gives the text with a line for each node
 */
export function roughSearchFor(phrase) {
  const wanted = tidy(fold(phrase));
  const words = wanted.match(/[\p{L}\p{N}]+/gu) ?? [];
  // Or "Order 1" would be sought in every row with a 1. Only digits in one node are sure to be drawn together.
  const numbers = words.flatMap((word, at) => {
    const isLast = at === words.length - 1 && wanted.endsWith(word);
    return /^\d+$/.test(word) ? [new RegExp(`(?<!\\d)${[...word].join("\\n*")}(?!${isLast ? "[.,]?" : ""}\\d)`)] : [];
  });
  return (text, apart = () => text) => {
    const folded = fold(text);
    if (!words.every((word) => folded.includes(word))) return false;
    const lines = numbers.length ? fold(apart()) : "";
    return numbers.every((number) => number.test(lines));
  };
}

/** @param {Node} node @returns {string} */
export function textApart(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  let text = "";
  for (let child = node.firstChild; child; child = child.nextSibling) text += `${textApart(child)}\n`;
  return text;
}
