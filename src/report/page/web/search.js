/* Finds rows by register, line, address or text. */
import { rowNear } from "./kernel.js";

const REGISTER_PATTERN = /\b(v|s|a|acc|ttmp)(?:(\d+)\b|\[(\d+)(?::(\d+))?\])/gi;

function registersIn(text) {
  return [...text.matchAll(REGISTER_PATTERN)].map(found => ({
    from: found.index,
    to: found.index + found[0].length,
    file: found[1].toLowerCase().replace("acc", "a"),
    first: Number(found[2] || found[3]),
    last: Number(found[2] || found[4] || found[3]),
  }));
}

/* A function that gives the stretches of a text which match, each `from` and `to`. */
function matcherFor(query) {
  const [wanted] = registersIn(query);
  if (wanted && wanted.to - wanted.from === query.length)
    return text =>
      registersIn(text).filter(
        ({ file, first, last }) =>
          file === wanted.file && first <= wanted.last && wanted.first <= last,
      );
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  const pattern = new RegExp(literal, "gi");
  return text =>
    [...text.matchAll(pattern)].map(({ 0: found, index }) => ({
      from: index,
      to: index + found.length,
    }));
}

export function describeSource({ file, line }) {
  return `${file}:${line}`;
}

/* The rows in order, the same as a set, and the function that says where a text matches. */
export function findRows(listing, query) {
  const place = rowNear(listing, query.replace(/^(line\s*|:)/i, ""));
  if (place) return { rows: [place], set: new Set([place]), stretchesIn: () => [] };
  const stretchesIn = matcherFor(query);
  const verdicts = new Map([["", false]]);
  const matches = text => {
    if (!verdicts.has(text)) verdicts.set(text, stretchesIn(text).length > 0);
    return verdicts.get(text);
  };
  const isText = !registersIn(query).length;
  const inSource = ({ source }) => source && [source.text, describeSource(source)].some(matches);
  const inWords = row =>
    [row.written, row.comment, row.call, ...(row.labels || [])].some(matches) || inSource(row);
  const rows = listing.rows.filter(
    row => matches(row.text) || (isText ? inWords(row) : matches(row.registers)),
  );
  return { rows, set: new Set(rows), stretchesIn };
}

/* The match after a row, or before it if `step` is -1, going round at the ends. With a `step` of 0
 * the row itself counts. */
export function nextMatch(rows, row, step) {
  const from = row ? row.number : -1;
  return step < 0
    ? rows.findLast(each => each.number < from) || rows[rows.length - 1]
    : rows.find(each => each.number >= from + step) || rows[0];
}
