/* The change of state that leads to each kind of place. */
import { costOf, listingOf, oldListingOf } from "./kernel.js";
import { report } from "./report.js";
import { view } from "./view.js";

const NOWHERE = {
  kernel: null,
  region: null,
  loop: null,
  line: null,
  old: null,
  finding: null,
  zoom: null,
  at: null,
};

export function toOverview() {
  return { ...NOWHERE, only: null, search: null, tab: null };
}

export function toRow(row) {
  const isHere = finding => finding && finding.consumer.row === row.number;
  const finding = isHere(view.finding) ? view.finding : view.kernel.findings.find(isHere);
  const change = {
    kernel: view.kernel.key,
    line: row.key,
    old: null,
    finding: finding && finding.key,
  };
  const other = !costOf(view.timing, row) && view.listing.timings.find(each => costOf(each, row));
  return other ? { ...NOWHERE, ...change, region: other.key } : { ...change, at: null };
}

export function toOldRow(old) {
  return { line: null, old: old.key, finding: null, at: null, alone: null };
}

/* A line of a diff's listing, which has an old row, a new row or both. */
export function toAligned({ old, row }) {
  return row ? toRow(row) : toOldRow(old);
}

/* A line that a finding speaks of. The finding stays chosen. */
export function toRowOfFinding(row, finding) {
  return { ...toRow(row), finding: finding.key };
}

/* It names no line, so that a link to a finding can be made without reading its listing. */
export function toFinding(finding) {
  const place = {
    kernel: finding.kernel.key,
    line: null,
    old: null,
    at: null,
    finding: finding.key,
  };
  if (finding.kernel !== view.kernel)
    return { ...NOWHERE, ...place, search: view.kernel ? view.state.search : null };
  const stays = !view.listing || costOf(view.timing, view.listing.rows[finding.consumer.row]);
  return stays ? place : { ...NOWHERE, ...place };
}

/* A loop, a region or the whole. */
export function toScope(scope) {
  const loop = scope === scope.timing ? null : scope.key;
  const kernel = view.kernel.key;
  return { ...NOWHERE, kernel, region: scope.timing.key, loop, line: scope.row.key };
}

/* Where to start in a kernel: at what the command line picked, or else at its first finding. */
function startOf(kernel) {
  const listing = listingOf(kernel);
  const [difference] = kernel.comparison ? kernel.comparison.differences : [];
  const quote = difference && difference.quotes[difference.quotes.length - 1];
  const quoted = quote && (quote.role === "new" ? listing : oldListingOf(kernel));
  if (quoted) return { [quoted === listing ? "line" : "old"]: quoted.rows[quote.row].key };
  const passes = finding =>
    (!view.cause || finding.cause === view.cause) &&
    (!view.severity || finding.severity === view.severity);
  const findings = kernel.findings.filter(passes);
  const first = listing && kernel.isPicked ? listing.timings[0] : null;
  const isTimed = finding =>
    listing.timings.some(timing => {
      const cost = costOf(timing, listing.rows[finding.consumer.row]);
      return cost && (cost.runs || !timing.isOneLoop);
    });
  const finding = first ? findings.find(isTimed) : findings[0];
  const loop = first && first.isOneLoop ? first.loops.find(each => !each.outer) : null;
  if (listing && listing.askedBlock) return { line: listing.askedBlock.row.key, tab: "blocks" };
  if (finding) return { finding: finding.key, loop: loop && loop.key };
  if (!first) return {};
  return { region: first.key, loop: loop && loop.key, line: (loop || first).row.key };
}

export function toKernel(kernel) {
  const search = view.kernel ? view.state.search : null;
  const only = report.kernels.length > 1 ? "1" : null;
  return { ...NOWHERE, kernel: kernel.key, only, search, ...startOf(kernel) };
}

/* For a URL with no fragment. */
export function openingPlace() {
  const picked = report.kernels.filter(kernel => kernel.isPicked);
  const [kernel, another] = picked.length ? picked : report.kernels;
  return kernel && !another ? toKernel(kernel) : {};
}
