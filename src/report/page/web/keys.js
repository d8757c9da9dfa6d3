/* The keys that work everywhere, and the page that lists them and the terms. */
import { ARROW_KINDS } from "./arrows.js";
import { byId, element, fill, span, swatch } from "./dom.js";
import { stepThroughMatches } from "./header.js";
import { costOf } from "./kernel.js";
import { focusMain, toggleFold } from "./panes.js";
import { toAligned, toFinding, toKernel, toOverview, toRow, toRowOfFinding } from "./places.js";
import { report } from "./report.js";
import { adjust, go } from "./state.js";
import { editsInView, placeOfChosenEdit } from "./tab_diff.js";
import { stallsInView } from "./tab_stalls.js";
import { view } from "./view.js";

/* To the neighbour of the item at `place`, going round at the ends. -1 is before them all. */
function stepThrough(items, place, step, changeFor) {
  const from = place < 0 && step < 0 ? 0 : place;
  if (items.length) go(changeFor(items[(from + step + items.length) % items.length]));
}

function stepThroughFindings(step) {
  const { findings, finding } = view;
  const change = each => ({ ...toFinding(each), tab: "findings" });
  stepThrough(findings, findings.indexOf(finding), step, change);
}

function stepThroughStalls(step) {
  const rows = stallsInView().map(stall => stall.row);
  const place = view.state.tab === "stalls" ? rows.indexOf(view.row) : -1;
  stepThrough(rows, place, step, row => ({ ...toRow(row), tab: "stalls" }));
}

function stepThroughEdits(step) {
  const change = line => ({ ...toAligned(line), tab: "edits" });
  stepThrough(editsInView(), placeOfChosenEdit(), step, change);
}

function stepThroughKernels(step) {
  stepThrough(report.kernels, view.kernel ? view.kernel.number : -1, step, toKernel);
}

function goToCause() {
  const { row, finding, moment, listing } = view;
  if (!row) return;
  const cost = costOf(view.timing, row);
  const blocker = moment ? moment.blocker : cost && cost.blocker;
  if (!moment && finding && finding.producer && finding.consumer.row === row.number)
    go(toRowOfFinding(listing.rows[finding.producer.row], finding));
  else if (blocker || row.target) go(toRow(blocker || row.target));
}

function startSearch() {
  byId("search").focus();
  byId("search").select();
}

/* Each has one key, or two that go forward and back. Those with no `act` belong to a pane. */
function listKeys(tabs) {
  const numbers = ["1", "2", "3", "4", "5", "6", "7"];
  return [
    { keys: ["/"], does: "search (Ctrl+F does too)", act: startSearch },
    { keys: ["n", "N"], does: "the next match, or the one before", act: stepThroughMatches },
    { keys: ["↓", "↑"], does: "move in a list; so do j, k, Page Down, Page Up, Home and End" },
    { keys: ["f", "F"], does: "the next finding, or the one before", act: stepThroughFindings },
    { keys: ["s", "S"], does: "the worst stall, then the next; and back", act: stepThroughStalls },
    {
      keys: ["e", "E"],
      does: "in a diff: the next edit, or the one before",
      act: stepThroughEdits,
    },
    { keys: ["c"], does: "to the cause: a finding's producer, or a stall's", act: goToCause },
    { keys: ["]", "["], does: "the next kernel, or the one before", act: stepThroughKernels },
    { keys: ["o"], does: "the overview", act: () => report.kernels.length > 1 && go(toOverview()) },
    { keys: numbers, does: "the side's tabs", act: (_, place) => tabs.open(place) },
    { keys: ["p"], does: "fold the side", act: () => toggleFold("side") },
    { keys: ["t"], does: "fold the timeline", act: () => toggleFold("timeline") },
    { keys: ["+", "-", "0", "←", "→"], does: "in the timeline: zoom, reset and move" },
    { keys: ["Esc"], does: "back to the listing; again, to clear the search" },
    { keys: ["?"], does: "this help", act: () => byId("help").showModal() },
  ];
}

function drawHelp(bindings) {
  const table = (title, rows) =>
    element("section", "", element("h3", "", title), element("div", "summary", rows));
  const line = (name, meaning) => [span("heading", name), element("p", "", meaning)];
  const keys = ({ keys: names, does }) =>
    line(
      names.length > 5 ? element("kbd", "", "1…") : names.map(name => element("kbd", "", name)),
      does,
    );
  fill(
    byId("help-text"),
    table("Keys", bindings.map(keys)),
    table("Marks in the listing", [
      ARROW_KINDS.map(({ kind, meaning }) => line([swatch(`arrow-${kind}`), "arrow"], meaning)),
      line([swatch("critical"), "bar"], "the critical path: each of these holds up the next"),
      line([swatch("link"), "bar"], "the chosen loop"),
      line("grey", "not on the path that was timed"),
      line("4-way", "an LDS access that takes 4 times its least, for conflicts between banks"),
      line("wait ← 20", "why it stalls, and the line that is to blame"),
      line("first wave", "the oldest on the SIMD, whose figures the listing gives"),
      line(
        "average wave",
        "the mean of the waves, given instead where they are replaced as they end",
      ),
    ]),
    table(
      "What a wave can be doing",
      report.reasons.map(({ name, meaning }) => line(name, meaning)),
    ),
    table(
      "Units, and what they run",
      report.units.map(({ name, meaning }) => line([swatch(name), name], meaning)),
    ),
  );
}

export function startKeys(tabs) {
  const bindings = listKeys(tabs);
  drawHelp(bindings);
  byId("show-help").addEventListener("click", () => byId("help").showModal());
  addEventListener("keydown", event => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (event.defaultPrevented || byId("help").open) return;
    const isTyping = target.matches("input, select");
    const binding = bindings.find(({ keys, act }) => act && keys.includes(key));
    const isShortcut = (ctrlKey || metaKey) && !altKey;
    if (key === "Escape") {
      if (target === focusMain()) adjust({ search: null });
    } else if (isShortcut && key === "f" && !target.matches("input")) {
      startSearch();
    } else if (binding && !isTyping && !isShortcut && !(altKey && /\w/.test(key))) {
      const place = binding.keys.indexOf(key);
      binding.act(place ? -1 : 1, place);
    } else {
      return;
    }
    event.preventDefault();
  });
}
