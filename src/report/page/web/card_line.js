/* All that is known of the chosen instruction. */
import { bankMap } from "./card_banks.js";
import { element, span } from "./dom.js";
import { costIn, costOf, rowsLinkedTo } from "./kernel.js";
import { link, linkedText, oldRowLink, rowLink } from "./links.js";
import { expansionOf } from "./listing_rows.js";
import { toScope } from "./places.js";
import { describeSource } from "./search.js";
import { sayBound } from "./tab_loops.js";
import { view } from "./view.js";
import { count, sayRow } from "./words.js";

const MOST_ROWS_NAMED = 24;

function fact(heading, ...children) {
  return [span("heading", heading), element("p", "", ...children)];
}

function quotedRow(row) {
  return [rowLink(row), " ", span("quoted", row.text)];
}

function rowLinks(rows) {
  const more = rows.length - MOST_ROWS_NAMED;
  return [
    rows
      .slice(0, MOST_ROWS_NAMED)
      .map((row, place) => [place > 0 && ", ", rowLink(row, row.place)]),
    more > 0 && ` and ${count(more)} more`,
  ];
}

function sayReason({ name, meaning }) {
  return [meaning, " (", element("code", "", name), ")"];
}

function momentFacts({ wave, issue, stall, reason, blocker }) {
  const held = stall ? `, after a stall of ${count(stall, "clock")}, ` : ", with no stall";
  return [
    fact(`wave ${wave}`, `issues it at clock ${count(issue)}`, held, reason && sayReason(reason)),
    blocker && fact("blocked by", quotedRow(blocker)),
  ];
}

function sayBlocker(blocker) {
  return blocker === view.row
    ? "an earlier run of itself, in this wave or another"
    : quotedRow(blocker);
}

function stallFacts(cost) {
  const { runs, stall, meanStall, reason, blocker, late } = cost;
  const each = runs > 1 ? `${count(meanStall, "clock")} each time, ` : "";
  const stalls = stall
    ? ` and stalls ${each}${count(stall, "clock")}${each && " in all"}`
    : " and never stalls";
  return [
    fact(view.timing.whose, `runs it ${runs === 1 ? "once" : count(runs, "time")}${stalls}`),
    blocker && [fact("why", sayReason(reason)), fact("blocked by", sayBlocker(blocker))],
    late &&
      fact(
        "operand",
        `${late.register} is ready ${count(late.clocks, "clock")} late, from `,
        rowLink(late.producer),
        late.isPartial > 0 && " (a partial write)",
      ),
  ];
}

function costFacts(row, cost) {
  const { unit, latency, loop, measuredRuns, cacheLines, bankClocks, banks } = cost;
  const times = `stalls for ${count(cost.measured || 0, "clock")} each time`;
  const advice = view.timing.advice.filter(each => each.row === row || each.stalled === row);
  return [
    cost.runs ? stallFacts(cost) : fact("runs", "never: it is not on the path that was timed"),
    measuredRuns && fact("measured", `${times}, over ${count(measuredRuns, "run")}`),
    advice.map(({ text }) => fact("advice", span("good", linkedText(text)))),
    view.scope.path.has(row) && fact("critical", "it is in the chain that sets the clocks"),
    unit.name !== "issue" &&
      fact("unit", `${unit.name}, with a latency of ${count(latency, "clock")}`),
    cacheLines && fact("memory", `its lanes are scattered over ${count(cacheLines, "cache line")}`),
    bankClocks &&
      !banks &&
      fact("banks", `its registers conflict, adding ${count(bankClocks, "clock")}`),
    loop &&
      fact(
        "loop",
        link(() => toScope(loop), loop.label),
      ),
  ];
}

function flowFacts(row) {
  const [covered, used, branches] = ["wait", "use", "target"].map(each => rowsLinkedTo(row, each));
  return [
    row.wait && fact("waited for", quotedRow(row.wait)),
    row.use && fact("first used", quotedRow(row.use)),
    covered.length > 0 && fact("covers", `${count(covered.length, "load")}: `, rowLinks(covered)),
    used.length > 0 && fact("uses", `${count(used.length, "load")}: `, rowLinks(used)),
    row.target && fact("goes to", quotedRow(row.target)),
    branches.length > 0 && fact("reached from", rowLinks(branches)),
  ];
}

function sourceFacts({ source, call }) {
  const line = (heading, each) =>
    fact(heading, describeSource(each), each.text && span("quoted", each.text));
  return [
    call && fact("macro", span("quoted", call)),
    source && [line("source", source), source.inlinedAt.map(each => line("inlined at", each))],
  ];
}

function blockFact(block) {
  const { tracedWaves } = view.listing;
  const bound = block.bound !== null && [
    `: its trace takes ${count(tracedWaves, "wave")} at least ${count(block.bound, "clock")}, `,
    `set by ${sayBound(block)}. The longest chain of instructions that each need the last one's `,
    `result takes ${count(block.critical)}, and the busiest unit, ${block.unit.name}, needs `,
    `${count(block.resources)}.`,
  ];
  return fact("block", rowLink(block.row, block.label), view.state.tab === "blocks" && bound);
}

export function oldLineCard(old) {
  const cost = costIn(view.oldListing, old);
  const { change, partner, row } = view.pair;
  const stalls = cost && cost.stall ? `stalled ${count(cost.meanStall, "clock")} each time, ` : "";
  return element(
    "article",
    "card old",
    element("h3", "", `old ${sayRow(old)}`, change && span("dim", ` (${change})`)),
    element("code", "instruction", old.written || `${old.text} ${old.comment}`),
    element(
      "div",
      "summary",
      stalls && fact("before", stalls, sayReason(cost.reason)),
      stalls && fact("blocked by", oldRowLink(cost.blocker), span("quoted", cost.blocker.text)),
      partner && !row && fact("moved to", rowLink(partner)),
    ),
  );
}

export function lineCard(row) {
  const cost = costOf(view.timing, row);
  return element(
    "article",
    "card line",
    element(
      "h3",
      "",
      sayRow(row),
      row.line > 0 && row.address && span("dim", ` at ${row.address}`),
    ),
    element("code", "instruction", row.written || `${row.text} ${row.comment}`),
    expansionOf(row) && element("code", "instruction dim", row.text),
    view.moment && element("div", "summary moment", momentFacts(view.moment)),
    cost && cost.banks && cost.conflict > 1 && bankMap(cost),
    element(
      "div",
      "summary",
      cost && costFacts(row, cost),
      flowFacts(row),
      sourceFacts(row),
      blockFact(row.block),
    ),
    cost && cost.banks && cost.conflict <= 1 && bankMap(cost),
  );
}
