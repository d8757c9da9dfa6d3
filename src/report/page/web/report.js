/* The index that index.c writes, with names for its columns. */
import { byId } from "./dom.js";
import { terminalLines } from "./terminal.js";
import { baseName, keyByName } from "./words.js";

export const report = {};

function readKernel(columns, number, strings) {
  const [name, demangled, file, target, remark] = columns.slice(0, 5).map(at => strings[at]);
  const [instructions, clocks, isPicked] = columns.slice(5);
  const title = demangled || baseName(file);
  const kernel = { number, name, title, file, target, remark, instructions, clocks, isPicked };
  return { ...kernel, findings: [], isAnalysed: true };
}

function readQuote(columns, strings) {
  const [role, file, place, written, expansion, note] = columns.slice(0, 6).map(at => strings[at]);
  const [row, caretColumn, caretWidth] = columns.slice(6);
  return { role, file, place, written, expansion, note, row, caretColumn, caretWidth };
}

function readFinding(columns, number, strings) {
  const [kernel, cause, isError, message, help, quoted, remarked, waves] = columns;
  const quotes = quoted.map(quote => readQuote(quote, strings));
  const remarks = [];
  for (let at = 0; at < remarked.length; at += 2)
    remarks.push({ label: strings[remarked[at]], text: strings[remarked[at + 1]] });
  return {
    key: String(number + 1),
    kernel: report.kernels[kernel],
    cause: report.causes[cause],
    isError,
    severity: isError ? "error" : "warning",
    message: strings[message],
    help: strings[help],
    quotes,
    consumer: quotes.find(quote => quote.role === "consumer"),
    producer: quotes.find(quote => quote.role === "producer"),
    remarks,
    waves,
  };
}

/* A line of the text report's table: a name, two figures, and perhaps what they come to. */
function readCostLine([figures, change = { style: "", text: "" }]) {
  const [, what, old, now] = /^\s*(.*?)\s*(\S+)\s+(\S+)$/s.exec(figures.text);
  return {
    what,
    old,
    now,
    change: { text: change.text.trim(), style: change.style.replace("quoted", "dim") },
  };
}

function readComparison(comparison, strings) {
  const { isSame, verdict, differences, costs } = comparison;
  for (const difference of differences)
    difference.quotes = difference.quotes.map(quote => readQuote(quote, strings));
  const lines = terminalLines(costs || "").map(readCostLine);
  return {
    ...comparison,
    style: isSame ? "good" : verdict === "differs" ? "error" : "warning",
    costs: lines,
    clocks: lines[1],
  };
}

export function loadReport() {
  const { strings, ...index } = JSON.parse(byId("index").textContent);
  Object.assign(report, index);
  report.kernels = index.kernels.map((kernel, number) => readKernel(kernel, number, strings));
  report.kernelByKey = keyByName(report.kernels, kernel => kernel.name || kernel.title);
  report.causes.forEach((cause, number) => (cause.key = String(number + 1)));
  report.findings = index.findings.map((finding, number) => readFinding(finding, number, strings));
  for (const finding of report.findings) finding.kernel.findings.push(finding);
  for (const comparison of index.comparisons)
    report.kernels[comparison.kernel].comparison = readComparison(comparison, strings);
  report.gaps = index.gaps.map(([number, reason]) => {
    const kernel = report.kernels[number];
    if (kernel)
      Object.assign(kernel, { isAnalysed: false, remark: `not analysed: ${strings[reason]}` });
    return { kernel, reason: strings[reason] };
  });
}
