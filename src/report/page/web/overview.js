/* The opening view of many kernels: the causes of the findings, and each kernel with its counts. */
import { byId, cutInMiddle, element, fill, remembered, span, titled } from "./dom.js";
import { link } from "./links.js";
import { toKernel } from "./places.js";
import { report } from "./report.js";
import { plainRuns, terminalLines } from "./terminal.js";
import { view } from "./view.js";
import { VirtualList } from "./virtual_list.js";
import { baseName, count } from "./words.js";

/* Puts kernels that have as many findings in order. */
function concernOf({ isAnalysed, comparison }) {
  if (!isAnalysed) return 2;
  return !comparison || comparison.isUnchanged ? 0 : comparison.isSame ? 1 : 3;
}

const KERNEL_ORDERS = {
  errors: (a, b) =>
    b.errors - a.errors || b.warnings - a.warnings || concernOf(b.kernel) - concernOf(a.kernel),
  warnings: (a, b) => b.warnings - a.warnings,
  clocks: (a, b) => b.kernel.clocks - a.kernel.clocks,
  size: (a, b) => b.kernel.instructions - a.kernel.instructions,
  kernel: (a, b) => a.kernel.title.localeCompare(b.kernel.title),
  file: (a, b) => a.kernel.number - b.kernel.number,
};

/* With a filter, only the kernels that have such findings, and the counts of those. */
function tallyKernels(kernels, findings, isFiltered, order) {
  const tallies = new Map(kernels.map(kernel => [kernel, { kernel, errors: 0, warnings: 0 }]));
  for (const { kernel, isError } of findings)
    tallies.get(kernel)[isError ? "errors" : "warnings"]++;
  return [...tallies.values()]
    .filter(({ errors, warnings }) => !isFiltered || errors + warnings)
    .sort(KERNEL_ORDERS[order]);
}

function causeRow(cause) {
  const row = element(
    "div",
    "",
    span("number narrow", cause.key),
    span(`word ${cause.severity}`, cause.severity),
    span("word", cause.exposure || "-"),
    span("number", count(cause.findings)),
    span("number narrow", count(cause.files)),
    span("name", cause.rule),
    span("name", cause.shape),
  );
  return titled(row, cause.summary);
}

function figuresOf({ instructions, clocks, isAnalysed, comparison }) {
  if (!isAnalysed) return span("number double warning", "not analysed");
  if (comparison) {
    const { style, heading, isUnchanged, clocks: both } = comparison;
    return [
      span(`number long ${isUnchanged ? "dim" : style}`, isUnchanged ? "not edited" : heading),
      span(`number double ${both ? both.change.style : ""}`, both && `${both.old} → ${both.now}`),
    ];
  }
  if (!instructions) return span("number double dim", "no listing");
  return [span("number", count(instructions)), span("number", clocks ? count(clocks) : "-")];
}

function kernelRow({ kernel, errors, warnings }) {
  const { title, file, target, remark } = kernel;
  const row = element(
    "div",
    "",
    span("number narrow error", errors > 0 && count(errors)),
    span("number warning", warnings > 0 && count(warnings)),
    figuresOf(kernel),
    cutInMiddle("name wide", title),
    cutInMiddle("name dim", report.oldFile ? target : baseName(file)),
  );
  return titled(row, [title, `${file} (${target})`, remark].filter(Boolean).join("\n"));
}

function drawKernelHeads(order) {
  const head = (className, name) =>
    span(
      `${className}${name === order ? " sorted" : ""}`,
      link(() => ({ sort: name }), name),
    );
  fill(
    byId("kernel-heads"),
    head("number narrow", "errors"),
    head("number", "warnings"),
    report.oldFile
      ? span("number long", "result")
      : titled(head("number", "size"), "Instructions in the listing"),
    titled(
      head(report.oldFile ? "number double" : "number", "clocks"),
      "Predicted for the whole kernel",
    ),
    head("name wide", "kernel"),
    report.oldFile ? span("name", "target") : head("name", "file"),
  );
}

export class Overview {
  constructor() {
    this.causes = new VirtualList(byId("causes"), {
      makeRow: causeRow,
      changeFor: cause => ({ cause: cause.key }),
    });
    this.kernels = new VirtualList(byId("kernels"), {
      makeRow: kernelRow,
      changeFor: ({ kernel }) => toKernel(kernel),
      needsEnter: true,
    });
    this.tally = remembered(tallyKernels);
    this.drawHeads = remembered(drawKernelHeads);
    fill(byId("totals"), terminalLines(report.verdict).map(plainRuns));
    byId("causes-section").hidden = !report.causes.length;
    fill(
      byId("causes-title"),
      `${count(report.findings.length, "finding")}, ${count(report.causes.length, "cause")}`,
    );
  }

  draw() {
    if (view.kernel) {
      this.lastKernel = view.kernel;
      return;
    }
    const order = Object.keys(KERNEL_ORDERS).includes(view.state.sort) ? view.state.sort : "errors";
    const isFiltered = Boolean(view.cause || view.severity);
    const tallies = this.tally(view.kernels || report.kernels, view.findings, isFiltered, order);
    const all = count(report.kernels.length, "kernel");
    const isAll = tallies.length === report.kernels.length;
    const everything = () => ({ cause: null, severity: null, search: null });
    const unlisted = report.kernels.filter(kernel => kernel.isAnalysed && !kernel.instructions);
    fill(byId("kernels-title"), isAll ? all : `${count(tallies.length)} of ${all}`);
    fill(
      byId("kernels-hint"),
      isFiltered || view.search
        ? link(everything, "show all")
        : unlisted.length > 0 && `${count(unlisted.length)} with no listing; open one to see why`,
    );
    this.drawHeads(order);
    this.causes.show(report.causes, report.causes.indexOf(view.cause));
    const place = tallies.findIndex(({ kernel }) => kernel === this.lastKernel);
    this.kernels.show(tallies, tallies.length ? Math.max(place, 0) : -1);
  }
}
