/* The side's tabs for a diff: the result of the proof with the costs, and the list of edits. */
import { quoteCode } from "./card_finding.js";
import { CHANGE_SIGNS } from "./compared_rows.js";
import { byId, element, fill, remembered, span, titled } from "./dom.js";
import { linkedText, oldRowLink, rowLink } from "./links.js";
import { toAligned } from "./places.js";
import { view } from "./view.js";
import { VirtualList } from "./virtual_list.js";
import { count } from "./words.js";

function sideQuote(quote) {
  const text = `${quote.role} ${quote.place}`;
  const [listing, linkTo] =
    quote.role === "old" ? [view.oldListing, oldRowLink] : [view.listing, rowLink];
  return [
    span("place", listing ? linkTo(listing.rows[quote.row], text) : text),
    element("div", "quote", quoteCode(quote)),
  ];
}

function costCells({ what, old, now, change }) {
  const figures = [old, now].map(figure => span("figure", figure));
  return [span("dim", what), figures, span(change.style, change.text)];
}

function drawResult({ heading, style, isUnchanged, differences, assumptions, costs }) {
  fill(
    byId("result"),
    element("h3", style, isUnchanged ? "not edited" : heading),
    differences.map(({ reason, quotes }) => [
      element("p", "strong", linkedText(reason)),
      element("div", "quotes", quotes.map(sideQuote)),
    ]),
    assumptions.map(text => element("p", "", span("dim", "assuming: "), linkedText(text))),
    element("div", "costs", costs.map(costCells)),
  );
}

export class ResultTab {
  constructor() {
    this.drawResult = remembered(drawResult);
  }

  get title() {
    return view.kernel && view.kernel.comparison && "Result";
  }

  draw() {
    this.drawResult(view.kernel.comparison);
  }
}

/* A move is listed once, at its new place. */
export function editsInView() {
  const { aligned } = view;
  if (!aligned) return [];
  aligned.edits =
    aligned.edits || aligned.filter(line => line.change && (line.row || !line.partner));
  return aligned.edits;
}

export function placeOfChosenEdit() {
  return editsInView().findIndex(({ row, old }) => (row ? row === view.row : old === view.oldRow));
}

function editRow({ change, old, row }) {
  const { place, text } = row || old;
  const made = element(
    "div",
    "",
    span("strong", CHANGE_SIGNS[change]),
    span("place", place),
    span("rest", text),
    span("dim", change),
  );
  return titled(made, text);
}

export class EditsTab {
  constructor() {
    this.list = new VirtualList(byId("edits"), { makeRow: editRow, changeFor: toAligned });
  }

  get title() {
    const { length } = editsInView();
    return length > 0 && ["Edits", span("badge", count(length))];
  }

  draw() {
    this.list.show(editsInView(), placeOfChosenEdit());
  }
}
