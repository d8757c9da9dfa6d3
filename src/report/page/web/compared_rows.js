/* The rows of a diff's listing: the old version on the left, and the new on the right. */
import { element, span } from "./dom.js";
import { costIn } from "./kernel.js";
import { linkedText, oldRowLink, rowLink } from "./links.js";
import { codeOf, remarkRow, remarksByRow, stallCell } from "./listing_rows.js";
import { view } from "./view.js";

export const CHANGE_SIGNS = { added: "+", removed: "−", moved: "↕", changed: "≠" };

/* With the operands that the other version does not have in the same place marked. */
function changedCode(row, other) {
  const [words, others] = [row, other].map(({ text }) => text.split(/([\s,]+)/));
  return words.map((word, place) =>
    place % 2 || word === others[place] ? word : element("ins", "", word),
  );
}

function half(side, row, other, { change, partner }, layout) {
  if (!row) return span(`half ${side} empty`);
  const cost = costIn(side === "old" ? view.oldListing : view.listing, row);
  const move = partner && (side === "old" ? ["to ", rowLink] : ["from ", oldRowLink]);
  return span(
    `half ${side} ${change}`,
    span("place", row.place),
    stallCell("stall", cost ? cost.meanStall : 0, layout.worstStall),
    span("unit", CHANGE_SIGNS[change]),
    span(
      "text",
      span("code", change === "changed" ? changedCode(row, other) : codeOf(row)),
      move && span("note", move[0], move[1](partner, partner.place)),
    ),
  );
}

export function pairRow(item, layout) {
  const { old, row } = item;
  const halves = [half("old", old, row, item, layout), half("new", row, old, item, layout)];
  return element("div", "pair", halves);
}

export function labelsRow({ old, row }) {
  const labels = each => each && each.labels && span("code", `${each.labels.join(": ")}:`);
  const halves = [span("half old", labels(old)), span("half new", labels(row))];
  return element("div", "pair label starts", halves);
}

export function differenceRow({ difference }) {
  const { heading, style } = view.kernel.comparison;
  return remarkRow(style, span("strong", `${heading}: `), linkedText(difference.reason));
}

/* As layOutListing() does, and `oldPlaces` for the old rows. */
export function layOutComparison(kernel, listing, oldListing, lines, timing) {
  const remarks = remarksByRow(kernel, timing);
  const [items, places, oldPlaces] = [[], [], []];
  const isAbout = ({ row, old }, difference) => {
    const quote = difference.quotes[difference.quotes.length - 1];
    const mine = quote && (quote.role === "new" ? row : old);
    return mine && mine.number === quote.row;
  };
  for (const line of lines) {
    const { old, row } = line;
    if ((old && old.labels) || (row && row.labels)) items.push({ kind: "labels", old, row });
    const place = items.push({ kind: "pair", ...line }) - 1;
    if (old) oldPlaces[old.number] = place;
    if (row) places[row.number] = place;
    for (const difference of kernel.comparison.differences)
      if (isAbout(line, difference)) items.push({ kind: "difference", difference, old, row });
    for (const remark of (row && remarks.get(row.number)) || []) items.push({ ...remark, row });
  }
  const most = (all, size) => all.reduce((top, each) => Math.max(top, size(each)), 1);
  const costs = [listing, oldListing].flatMap(({ timings }) => timings.flatMap(each => each.costs));
  return {
    items,
    places,
    oldPlaces,
    worstStall: most(costs, cost => cost.meanStall),
    placeWidth: most([...listing.rows, ...oldListing.rows], row => row.place.length),
    runsWidth: 0,
  };
}
