/* The side's lists of loops and regions, and of blocks. */
import { barred, byId, element, remembered, span, titled } from "./dom.js";
import { toRow, toScope } from "./places.js";
import { view } from "./view.js";
import { VirtualList } from "./virtual_list.js";
import { count } from "./words.js";

const DEEPEST_INDENT = 6;

export function nameOfScope(scope) {
  if (scope !== scope.timing) return scope.label;
  return scope.region || (scope.isOneLoop ? "all its trips" : "the whole");
}

export function sayTrips(loop) {
  if (!loop.runs) return "not on the path";
  return `${count(loop.trips, "trip")}${loop.isAssumed ? " assumed" : ""}`;
}

/* The bar is a loop's share of the whole run, so one that never runs has none. */
function scopeRow(scope) {
  const isLoop = scope !== scope.timing;
  const clocks = scope.clocks / scope.per;
  const share = isLoop ? (clocks * scope.runs) / scope.timing.clocks : 0;
  const row = element(
    "div",
    isLoop && !scope.runs ? "idle" : "",
    barred("figure stall", share, count(clocks)),
    span(
      "rest",
      " ".repeat(isLoop ? Math.min(scope.depth, DEEPEST_INDENT) : 0),
      nameOfScope(scope),
    ),
    span("dim", isLoop ? sayTrips(scope) : "in all"),
  );
  return titled(row, `${nameOfScope(scope)}: bound by ${scope.bottleneck}`);
}

export class LoopsTab {
  constructor() {
    this.list = new VirtualList(byId("loops"), { makeRow: scopeRow, changeFor: toScope });
    this.scopesOf = remembered(({ timings }) => timings.flatMap(each => [each, ...each.loops]));
  }

  get title() {
    const scopes = view.listing ? this.scopesOf(view.listing) : [];
    return scopes.length > 1 && (view.listing.timings.length > 1 ? "Regions" : "Loops");
  }

  draw() {
    const scopes = this.scopesOf(view.listing);
    this.list.show(scopes, scopes.indexOf(view.scope));
  }
}

export function sayBound({ boundBy, unit }) {
  return boundBy === unit.name ? `the ${unit.name} unit` : "a chain of results";
}

function blockRow(block) {
  const isTraced = block.bound !== null;
  return element(
    "div",
    isTraced ? "" : "idle",
    span("figure", isTraced ? count(block.bound) : "-"),
    span("rest", block.label),
    span("dim", isTraced ? `set by ${sayBound(block)}` : "on no trace"),
  );
}

function traceThrough(block) {
  const trace = new Set();
  for (const side of ["above", "below"]) for (let at = block; at; at = at[side]) trace.add(at);
  return trace;
}

export class BlocksTab {
  constructor() {
    this.traceThrough = remembered(traceThrough);
    this.list = new VirtualList(byId("blocks"), {
      makeRow: blockRow,
      changeFor: block => toRow(block.row),
      decorate: (row, block) => row.classList.toggle("strong", this.trace.has(block)),
    });
  }

  get title() {
    return view.listing && view.listing.tracedWaves > 0 && "Blocks";
  }

  draw() {
    const { blocks, tracedWaves } = view.listing;
    const block = view.row && view.row.block;
    this.trace = this.traceThrough(block);
    byId("blocks-caption").textContent =
      `The least clocks that ${count(tracedWaves, "wave")} can take along each block's trace: ` +
      "one way through it, with no loop. The chosen block's is in bold.";
    this.list.show(blocks, blocks.indexOf(block));
  }
}
