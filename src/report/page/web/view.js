/* What the state's names stand for. Panes read this, and so agree with each other. */
import { alignRows } from "./align.js";
import { remembered } from "./dom.js";
import { costOf, listingOf, oldListingOf, rowNear } from "./kernel.js";
import { momentAt, timelineOf } from "./moments.js";
import { report } from "./report.js";
import { findRows } from "./search.js";

/* In a lower window the timeline starts folded, so that the listing keeps most of it. */
const HEIGHT_FOR_TIMELINE = 800;

export const view = {};

function kernelsNamed(search) {
  const words = search.toLowerCase().split(/\s+/);
  return report.kernels.filter(kernel => {
    const names = `${kernel.title} ${kernel.name} ${kernel.file} ${kernel.target}`.toLowerCase();
    return words.every(word => names.includes(word));
  });
}

function findingsThatPass(only, kernels, cause, severity) {
  const allowed = kernels && new Set(kernels);
  return (only ? only.findings : report.findings).filter(
    finding =>
      (!cause || finding.cause === cause) &&
      (!severity || finding.severity === severity) &&
      (!allowed || allowed.has(finding.kernel)),
  );
}

const resolved = {
  kernels: remembered(kernelsNamed),
  findings: remembered(findingsThatPass),
  rows: remembered(findRows),
  aligned: remembered(alignRows),
};

function chooseKernel(state) {
  const finding = report.findings[state.finding - 1];
  const lone = report.kernels.length === 1 ? report.kernels[0] : null;
  view.kernel = report.kernelByKey.get(state.kernel) || (finding && finding.kernel) || lone;
  view.finding = finding && finding.kernel === view.kernel ? finding : null;
  view.listing = view.kernel && listingOf(view.kernel);
  if (state.kernel && !report.kernelByKey.has(state.kernel))
    view.lost = `This page has no kernel named ${state.kernel}.`;
}

function chooseRow(state) {
  const { listing, finding } = view;
  view.row = null;
  if (listing && state.line) {
    view.row = listing.rowByKey.get(state.line) || rowNear(listing, state.line) || null;
    if (!view.row) view.lost = `This kernel has no instruction at ${state.line}.`;
  }
  if (listing && finding && !view.row) view.row = listing.rows[finding.consumer.row];
}

/* In a diff. The old row is the chosen row's partner, unless it was chosen by itself. */
function chooseOldRow(state) {
  const old = (view.oldListing = view.listing && oldListingOf(view.kernel));
  view.aligned = old && resolved.aligned(old.rows, view.listing.rows);
  view.isSideBySide = Boolean(old) && !state.alone;
  const named = old && !view.row && old.rowByKey.get(state.old);
  const isChosen = line => (view.row ? line.row === view.row : line.old === named);
  view.pair = (old && (view.row || named) && view.aligned.find(isChosen)) || null;
  view.row = view.row || (view.pair && view.pair.row) || null;
  view.oldRow = (view.pair && (view.pair.old || view.pair.partner)) || null;
}

/* The region follows the line, so that a line is never shown with another region's clocks. */
function chooseScope(state) {
  const timings = view.listing ? view.listing.timings : [];
  const named = view.listing && view.listing.timingByKey.get(state.region);
  const holding = view.row && [named, ...timings].find(timing => costOf(timing, view.row));
  view.timing = holding || named || timings[0] || null;
  view.loop = (view.timing && view.timing.loopByKey.get(state.loop)) || null;
  view.scope = view.loop || view.timing;
  view.timeline = timelineOf(view.timing, view.loop);
  const moment = view.timeline && state.at && momentAt(view.timeline, state.at);
  view.moment = moment && moment.row === view.row ? moment : null;
}

function applyFilters(state) {
  view.search = (state.search || "").trim();
  view.cause = report.causes[state.cause - 1] || null;
  view.severity = ["error", "warning"].includes(state.severity) ? state.severity : null;
  view.kernels = !view.kernel && view.search ? resolved.kernels(view.search) : null;
  const only = state.only ? view.kernel : null;
  view.findings = resolved.findings(only, view.kernels, view.cause, view.severity);
  view.matches = view.listing && view.search ? resolved.rows(view.listing, view.search) : null;
}

export function updateView(state) {
  Object.assign(view, {
    state,
    lost: "",
    isDark: matchMedia("(prefers-color-scheme: dark)").matches,
  });
  chooseKernel(state);
  chooseRow(state);
  chooseOldRow(state);
  chooseScope(state);
  applyFilters(state);
  view.isOpen = {
    side: state.side !== "0",
    lists: state.lists !== "0",
    details: state.details !== "0",
    timeline: state.timeline ? state.timeline !== "0" : innerHeight >= HEIGHT_FOR_TIMELINE,
  };
}
