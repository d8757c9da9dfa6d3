/* The bar at the top, and the line of clocks under it. */
import { byId, fill, remembered, span, titled } from "./dom.js";
import { link } from "./links.js";
import { toKernel, toOverview, toRow, toScope } from "./places.js";
import { report } from "./report.js";
import { nextMatch } from "./search.js";
import { adjust, go } from "./state.js";
import { errorsInTiming } from "./tab_clocks.js";
import { nameOfScope, sayTrips } from "./tab_loops.js";
import { plainRuns, terminalLines } from "./terminal.js";
import { view } from "./view.js";
import { baseName, count, sayFindings } from "./words.js";

const MOST_KERNELS_IN_MENU = 500;

function kernelOption(kernel) {
  const { title, file, target, findings, isAnalysed, instructions } = kernel;
  const isOneFile = file === report.kernels[0].file && file === report.kernels.slice(-1)[0].file;
  const facts = [
    kernel.comparison && kernel.comparison.heading,
    sayFindings(findings),
    isAnalysed ? !instructions && "no listing" : "not analysed",
    isOneFile ? target : `${baseName(file)}, ${target}`,
  ];
  return new Option(`${title} (${facts.filter(Boolean).join("; ")})`, kernel.key);
}

/* A long menu holds the stretch of kernels that the chosen one is in. */
function fillKernelMenu(stretch) {
  const { kernels } = report;
  const first = stretch * MOST_KERNELS_IN_MENU;
  const shown = kernels.slice(first, first + MOST_KERNELS_IN_MENU);
  const rest = kernels.length - shown.length;
  fill(
    byId("kernel"),
    kernels.length !== 1 && new Option(`Overview of ${count(kernels.length, "kernel")}`, ""),
    shown.map(kernelOption),
    rest > 0 && new Option(`and ${count(rest)} more, in the overview`, ""),
  );
}

/* The verdict without the totals in brackets, which the overview and its title have. */
function drawVerdict() {
  const [runs] = terminalLines(report.verdict);
  const short = runs.map(run => ({ ...run, text: run.text.replace(/ in \d+ function[^;]*/, "") }));
  fill(titled(byId("verdict"), runs.map(run => run.text).join("")), plainRuns(short));
}

function comparisonBar({ heading, style, clocks }) {
  const switched = () => ({ alone: view.state.alone ? null : "1" });
  return [
    span(`strong ${style}`, heading),
    clocks &&
      span("strong", `${count(Number(clocks.old))} → ${count(Number(clocks.now), "clock")}`),
    clocks && span(clocks.change.style, clocks.change.text),
    view.oldListing &&
      link(switched, view.isSideBySide ? "show the new version alone" : "show both versions"),
  ];
}

function drawScopeBar(kernel, scope) {
  const bar = byId("scope");
  if (kernel && kernel.comparison && !view.loop) return fill(bar, comparisonBar(kernel.comparison));
  if (!scope) return fill(bar, kernel && span("warning", kernel.instructions > 0 && kernel.remark));
  const { timing, clocks, least, most, per, bottleneck } = scope;
  const isLoop = scope !== timing;
  const whole = () => ({ ...toScope(timing), line: view.state.line });
  const range = `${count(Math.round(least / per))} to ${count(Math.round(most / per))}`;
  const explained = (...children) => link(() => ({ tab: "clocks", side: null }), ...children);
  fill(
    bar,
    isLoop && [link(whole, nameOfScope(timing)), span("dim", "›")],
    (isLoop || timing.region) && span("strong", nameOfScope(scope)),
    span("strong", `${count(clocks / per, "clock")}${isLoop ? " a trip" : ""}`),
    titled(span("dim", `(${range})`), "The range, over what the code leaves open"),
    span("", isLoop ? sayTrips(scope) : `for ${count(timing.waves, "wave")}`),
    explained(`bound by ${bottleneck}`),
    errorsInTiming() > 0 && span("error", "clocks of broken code"),
    timing.calls > 0 &&
      span("warning", `the time inside ${count(timing.calls, "call")} is left out`),
  );
}

/* To the next match, or the last one if `step` is -1. */
export function stepThroughMatches(step) {
  if (view.matches && view.matches.rows.length)
    adjust(toRow(nextMatch(view.matches.rows, view.row, step)));
}

function sayMatches() {
  const { matches, kernels, row } = view;
  if (kernels) return count(kernels.length, "kernel");
  if (!matches) return "";
  const place = matches.rows.indexOf(row) + 1;
  if (!matches.rows.length) return "no match";
  return `${place ? `${count(place)} of ` : ""}${count(matches.rows.length)}`;
}

export class Header {
  constructor() {
    this.fillKernelMenu = remembered(fillKernelMenu);
    this.drawScopeBar = remembered(drawScopeBar);
    drawVerdict();
    fill(byId("home"), report.kernels.length > 1 ? link(toOverview, "waitless") : "waitless");
    byId("kernel").addEventListener("change", ({ target }) => {
      const kernel = report.kernelByKey.get(target.value);
      go(kernel ? toKernel(kernel) : toOverview());
    });
    const search = byId("search");
    /* Each letter searches again from where the search began, to which Back returns. */
    search.addEventListener("input", () => {
      if (!view.search || !this.origin) this.origin = { row: view.row };
      (view.state.search ? adjust : go)({ search: search.value });
      const rows = view.matches ? view.matches.rows : [];
      if (rows.length) adjust(toRow(nextMatch(rows, this.origin.row, 0)));
    });
    search.addEventListener("blur", () => (this.origin = null));
    search.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter" && view.kernel) stepThroughMatches(shiftKey ? -1 : 1);
      else if (key === "Enter" || key === "ArrowDown") byId("kernels").focus();
    });
  }

  draw() {
    const { kernel, state } = view;
    document.title = `${kernel ? kernel.title : "Overview"} - waitless`;
    this.fillKernelMenu(kernel ? Math.floor(kernel.number / MOST_KERNELS_IN_MENU) : 0);
    byId("kernel").value = kernel ? kernel.key : "";
    byId("kernel").title = kernel ? `${kernel.title}\n${kernel.file}` : "";
    const search = byId("search");
    if (search.value !== (state.search || "")) search.value = state.search || "";
    search.placeholder = kernel ? "Find text, v37, a line or 0x1a40" : "Find a kernel or a file";
    byId("matches").textContent = sayMatches();
    this.drawScopeBar(kernel, view.scope, view.isSideBySide);
  }
}
