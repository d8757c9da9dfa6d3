/* The rows of a listing: instructions, and the labels, findings and advice between them. */
import { differenceRow, labelsRow, pairRow } from "./compared_rows.js";
import { barred, element, span, swatch, titled } from "./dom.js";
import { costOf } from "./kernel.js";
import { link, linkedText, rowLink, term } from "./links.js";
import { toScope } from "./places.js";
import { describeSource } from "./search.js";
import { view } from "./view.js";
import { baseName, count } from "./words.js";

/* The cause of a smaller stall is left to the details, unless the worst is small too. */
const NOTABLE_STALL = 16;

/* Text with what the search matches marked. */
function marked(text) {
  const parts = [];
  let done = 0;
  for (const { from, to } of view.matches ? view.matches.stretchesIn(text) : []) {
    parts.push(text.slice(done, from), element("mark", "", text.slice(from, to)));
    done = to;
  }
  return [...parts, text.slice(done)];
}

/* The author's own line where the assembler has changed it; else the instruction. */
export function codeOf(row) {
  const start = row.written.search(/;|\/\/|\/\*/);
  const [code, comment] = !row.written
    ? [row.text, row.comment]
    : start < 0
      ? [row.written, ""]
      : [row.written.slice(0, start).trimEnd(), row.written.slice(start)];
  return [marked(code), comment && span("comment", " ", marked(comment))];
}

/* What the assembler made of the author's line, if that says more. */
export function expansionOf(row) {
  const bare = text => text.replace(/(;|\/\/|\/\*).*|_e(32|64)\b|[\s,]/g, "");
  return row.written && !bare(row.written).endsWith(bare(row.text)) ? row.text : "";
}

/* These give way to the code where there is no room for both. */
function notesOn(row, cost, { worstStall }) {
  const isNotable = cost && cost.meanStall >= Math.min(NOTABLE_STALL, worstStall / 50);
  const arrow = (sign, to) => [`${sign} `, rowLink(to, to.place)];
  return [
    row.target && span("note", arrow("→", row.target)),
    isNotable && span("note why", term(cost.reason), " ", arrow("←", cost.blocker)),
    cost && cost.cacheLines && span("note why", count(cost.cacheLines, "cache line")),
  ];
}

function conflictNote({ conflict }) {
  return titled(span("note why", `${count(conflict)}-way`), "A conflict between banks of LDS");
}

function asideOf(row, layout) {
  const { source } = row;
  if (!source) return span("aside", marked(expansionOf(row)));
  const previous = view.listing.rows[row.number - 1];
  const file = source.file === layout.mainSource ? "" : `${baseName(source.file)}:`;
  const place = span("where", file, String(source.line));
  if (previous && previous.source === source && row.block.row !== row) return span("aside", place);
  const title = `${describeSource(source)}  ${source.text}`;
  return titled(span("aside starts", place, " ", marked(source.text)), title);
}

/* The square root keeps small stalls visible beside a cache miss. */
export function stallCell(className, clocks, worst) {
  return barred(`figure ${className}`, Math.sqrt(clocks / worst), clocks > 0 && count(clocks));
}

function instructionRow({ row }, layout) {
  const cost = costOf(view.timing, row);
  const runs = cost && cost.runs;
  return element(
    "div",
    `instruction${view.timing && !runs ? " idle" : ""}`,
    span("place", row.place),
    view.timing && span("figure runs", runs ? count(runs) : "-"),
    view.timing && stallCell("stall", runs ? cost.meanStall : 0, layout.worstStall),
    layout.isMeasured && stallCell("measured", (cost && cost.measured) || 0, layout.worstStall),
    span("unit", cost && titled(swatch(cost.unit.name), cost.unit.meaning)),
    span("text", span("code", codeOf(row)), notesOn(row, cost, layout)),
    cost && cost.conflict > 1 && conflictNote(cost),
    layout.hasAside && asideOf(row, layout),
  );
}

function labelRow({ row }) {
  const cost = costOf(view.timing, row);
  const loop = cost && cost.loop && cost.loop.row === row && cost.loop;
  const isFirst = row.block.row === row;
  const names = row.labels || [row.block.label];
  return element(
    "div",
    `label${row.labels ? "" : " unnamed"}${isFirst ? " starts" : ""}`,
    span("code", marked(`${names.join(": ")}:`)),
    cost && !cost.runs && span("note", "not on the path"),
    loop &&
      span(
        "note",
        link(() => toScope(loop), "loop"),
        `: ${count(loop.clocks / loop.per, "clock")} a trip`,
      ),
  );
}

export function remarkRow(className, ...children) {
  const made = element("div", `remark ${className}`, span("code", ...children));
  return titled(made, made.textContent);
}

const ROW_MAKERS = {
  instruction: instructionRow,
  label: labelRow,
  pair: pairRow,
  labels: labelsRow,
  difference: differenceRow,
  file: ({ row }) => remarkRow("file", `in ${row.file || view.kernel.file}`),
  call: ({ row }) => remarkRow("call", marked(row.call)),
  finding: ({ finding }) =>
    remarkRow(
      finding.severity,
      span("strong", `${finding.severity}: `),
      linkedText(finding.message, finding),
    ),
  help: ({ finding }) =>
    remarkRow(`help ${finding.severity}`, "help: ", linkedText(finding.help, finding)),
  advice: ({ advice }) => remarkRow("advice", span("strong", "advice: "), linkedText(advice.text)),
};

export function makeListingRow(item, layout) {
  return ROW_MAKERS[item.kind](item, layout);
}

/* The findings and advice that stand under each row, by its number. */
export function remarksByRow(kernel, timing) {
  const remarks = new Map();
  const add = (number, item) => remarks.set(number, [...(remarks.get(number) || []), item]);
  for (const finding of kernel.findings) {
    add(finding.consumer.row, { kind: "finding", finding });
    if (finding.help) add(finding.consumer.row, { kind: "help", finding });
  }
  for (const advice of timing ? timing.advice : [])
    add(advice.row.number, { kind: "advice", advice });
  return remarks;
}

/* The file that most rows come from, which the column's head names for them all; or "". */
function commonestSource(rows) {
  const counts = new Map([["", 0]]);
  for (const { source } of rows)
    if (source) counts.set(source.file, (counts.get(source.file) || 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0][0];
}

/* The items in order, the place of each row's among them, and what sizes the columns. */
export function layOutListing(kernel, listing, timing) {
  const remarks = remarksByRow(kernel, timing);
  const items = [];
  const places = listing.rows.map(row => {
    const previous = listing.rows[row.number - 1] || { file: "" };
    if (row.file !== previous.file) items.push({ kind: "file", row });
    if (row.labels || row.block.row === row) items.push({ kind: "label", row });
    if (row.call && (row.line !== previous.line || !previous.call))
      items.push({ kind: "call", row });
    const place = items.push({ kind: "instruction", row }) - 1;
    for (const remark of remarks.get(row.number) || []) items.push({ ...remark, row });
    return place;
  });
  const costs = timing ? timing.costs : [];
  const most = (all, size) => all.reduce((top, each) => Math.max(top, size(each)), 1);
  return {
    items,
    places,
    worstStall: most(costs, cost => Math.max(cost.meanStall, cost.measured || 0)),
    placeWidth: most(listing.rows, row => row.place.length),
    runsWidth: count(most(costs, cost => cost.runs)).length,
    isMeasured: Boolean(timing && timing.isMeasured),
    mainSource: commonestSource(listing.rows),
    hasAside: listing.rows.some(row => row.source || expansionOf(row)),
  };
}
