/* Links to places, and text in which every mention of a line is one. */
import { element, span, titled } from "./dom.js";
import { toOldRow, toRow, toRowOfFinding } from "./places.js";
import { fragmentFor, go } from "./state.js";
import { view } from "./view.js";
import { sayRow } from "./words.js";

/* `change` is a function, since a link can outlast the state in which it was made. */
export function link(change, ...children) {
  const made = element("a", "", ...children);
  const aim = () => (made.href = fragmentFor(change()));
  made.href = "#";
  made.draggable = false;
  for (const event of ["pointerdown", "pointerover", "focus"]) made.addEventListener(event, aim);
  made.addEventListener("click", event => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(change());
  });
  return made;
}

/* With a finding, following the link keeps it chosen. */
export function rowLink(row, text = sayRow(row), finding = null) {
  const change = () => (finding ? toRowOfFinding(row, finding) : toRow(row));
  return titled(link(change, text), row.text);
}

export function oldRowLink(row, text = `old ${sayRow(row)}`) {
  return titled(
    link(() => toOldRow(row), text),
    row.text,
  );
}

/* One line of a macro call is many rows, and a finding knows which of them it means. */
function mentionedRow({ rows, rowByKey, files }, place, after, finding) {
  const file = files.find(name => after.startsWith(` of ${name}`));
  const quote = finding && finding.quotes.find(each => each.place === place);
  if (file) return rowByKey.get(`${file}:${place}`);
  return quote ? rows[quote.row] : rowByKey.get(place);
}

const MENTION_PATTERN = /`([^`]*)`|\b(old )?(?:line (\d+)|(byte )?(0x[0-9a-f]+))\b/g;

/* Text from a report. What is between backquotes is code, and so has no places in it. */
export function linkedText(text, finding = null) {
  const parts = [];
  let done = 0;
  for (const found of text.matchAll(MENTION_PATTERN)) {
    const [whole, code, old, line, byte, address] = found;
    const end = found.index + whole.length;
    const listing = old ? view.oldListing : view.listing;
    const isPlace = listing && (listing.hasLines ? line : address && !byte);
    const row = isPlace && mentionedRow(listing, line || address, text.slice(end), finding);
    if (code === undefined && !row) continue;
    parts.push(text.slice(done, found.index));
    if (row) parts.push(old ? oldRowLink(row, whole) : rowLink(row, whole, finding));
    else parts.push(element("code", "", code));
    done = end;
  }
  return [...parts, text.slice(done)];
}

/* A term that explains itself to the pointer. */
export function term({ name, meaning }) {
  return titled(span("term", name), meaning);
}
