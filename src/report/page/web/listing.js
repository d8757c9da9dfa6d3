/* The listing, with its heading, arrows and minimap. */
import { arrowsOfChoice, drawArrows } from "./arrows.js";
import { layOutComparison } from "./compared_rows.js";
import { byId, cutInMiddle, fill, remembered, span, titled } from "./dom.js";
import { costOf, isInLoop } from "./kernel.js";
import { layOutListing, makeListingRow } from "./listing_rows.js";
import { drawMinimap, startMinimap } from "./minimap.js";
import { toAligned, toFinding } from "./places.js";
import { report } from "./report.js";
import { view } from "./view.js";
import { VirtualList } from "./virtual_list.js";
import { baseName } from "./words.js";

const COLUMN_MEANINGS = {
  runs: "How often a wave runs it",
  stall: "Clocks for which a wave is held up before it, each time that it runs",
  measured: "Clocks for which it stalled on the GPU, each time that it ran",
};

function drawColumnHeads(layout, listing, timing) {
  const head = name => titled(span(`figure ${name}`, name), COLUMN_MEANINGS[name]);
  const frame = byId("listing-pane");
  frame.style.setProperty("--place-width", `${Math.max(layout.placeWidth, 4) + 1}ch`);
  frame.style.setProperty("--runs-width", `${Math.max(layout.runsWidth, 4) + 2}ch`);
  const half = (side, file) =>
    span(
      `half ${side}`,
      span("place", side),
      head("stall"),
      span("unit"),
      cutInMiddle("text", file),
    );
  frame.classList.toggle("side-by-side", view.isSideBySide);
  if (view.isSideBySide)
    return fill(byId("columns"), half("old", report.oldFile), half("new", view.kernel.file));
  fill(
    byId("columns"),
    span("place", listing.hasLines ? "line" : "address"),
    timing && [head("runs"), head("stall")],
    layout.isMeasured && head("measured"),
    span("unit"),
    span("text", "instruction"),
    layout.hasAside &&
      span("aside", layout.mainSource ? `source: ${baseName(layout.mainSource)}` : "as assembled"),
  );
}

export class Listing {
  constructor() {
    this.arrows = [];
    this.layOut = remembered(layOutListing);
    this.layOutBoth = remembered(layOutComparison);
    this.drawHeads = remembered(drawColumnHeads);
    this.drawMinimap = remembered(drawMinimap);
    this.list = new VirtualList(byId("listing"), {
      makeRow: item => makeListingRow(item, this.layout),
      changeFor: item => (item.finding ? toFinding(item.finding) : toAligned(item)),
      decorate: (made, item) => this.decorate(made, item),
      isStop: item => item.kind === "instruction" || item.kind === "pair",
      afterDrawing: () => this.drawMargins(),
    });
    startMinimap(this.list.box);
  }

  decorate(made, { kind, row }) {
    const { scope, loop, matches } = view;
    made.classList.toggle("in-loop", Boolean(loop && row) && isInLoop(loop, row));
    if (kind !== "instruction" && kind !== "pair") return;
    const isEnd = kindOfArrow =>
      this.arrows.some(arrow => arrow.kind === kindOfArrow && arrow.from === row);
    made.classList.toggle("critical", Boolean(scope) && scope.path.has(row));
    made.classList.toggle("match", Boolean(matches) && matches.set.has(row));
    made.classList.toggle("blamed", isEnd("blame"));
    made.classList.toggle("producer", isEnd("fault"));
    const source = view.row && view.row.source;
    made.classList.toggle("same-source", Boolean(source && row) && row.source === source);
  }

  drawMargins() {
    if (!this.layout || !view.listing) return;
    const { box } = this.list;
    drawArrows(this.arrows, this.layout.places, box);
    this.drawMinimap(this.layout, view.timing, view.matches, box.clientHeight, view.isDark);
  }

  /* A finding is shown with its producer, a stall with its cause, and a loop with its body. */
  reveal() {
    const { row, finding, loop, listing } = view;
    if (!row) return;
    const { places } = this.layout;
    const place = places[row.number];
    const cost = costOf(view.timing, row);
    const ifItFits = other => (Math.abs(other - place) < this.list.rowsInSight - 6 ? other : place);
    if (finding && finding.consumer.row === row.number) {
      this.list.reveal(place + 2, ifItFits(places[(finding.producer || finding.consumer).row]));
      this.list.reveal(place);
    } else if (loop && loop.row === row) {
      const last = listing.rows.findLast(each => isInLoop(loop, each));
      this.list.reveal(Math.max(0, place - 1), places[last.number]);
    } else if (cost && cost.blocker) {
      this.list.reveal(place, ifItFits(places[cost.blocker.number]));
    }
  }

  draw() {
    const { kernel, listing, timing, row } = view;
    if (!listing) return;
    this.layout = view.isSideBySide
      ? this.layOutBoth(kernel, listing, view.oldListing, view.aligned, timing)
      : this.layOut(kernel, listing, timing);
    this.arrows = view.isSideBySide ? [] : arrowsOfChoice();
    const { items, places, oldPlaces } = this.layout;
    const old = view.isSideBySide && view.pair && view.pair.old;
    const place = row ? places[row.number] : old ? oldPlaces[old.number] : -1;
    this.drawHeads(this.layout, listing, timing);
    /* A line that is in sight may be under the pointer, and must stay there. */
    const hasJumped = place !== this.list.chosen && !this.list.isNearSight(place);
    const isNew = hasJumped || items !== this.list.items || view.loop !== this.shownLoop;
    this.shownLoop = view.loop;
    this.list.show(items, place, view.matches);
    if (isNew) this.reveal();
    this.list.draw();
  }
}
