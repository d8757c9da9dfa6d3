/* The side's notes: what was not analysed, and remarks on the input. */
import { byId, element, fill, remembered, span } from "./dom.js";
import { link } from "./links.js";
import { toKernel } from "./places.js";
import { report } from "./report.js";
import { plainRuns, terminalLines } from "./terminal.js";
import { count } from "./words.js";

const MOST_GAPS_SHOWN = 200;

function gapNote({ kernel, reason }) {
  const name = kernel && [link(() => toKernel(kernel), kernel.title), ": "];
  return element("p", "", span("warning strong", "not analysed: "), name, reason);
}

function drawNotes() {
  const { gaps, notes, stale } = report;
  const more = gaps.length - MOST_GAPS_SHOWN;
  fill(
    byId("notes"),
    notes.map(note => element("p", "", note)),
    terminalLines(stale).map(runs => element("p", "", plainRuns(runs))),
    gaps.slice(0, MOST_GAPS_SHOWN).map(gapNote),
    more > 0 && element("p", "dim", `and ${count(more)} more, which the text report lists`),
  );
}

export class NotesTab {
  constructor() {
    this.size = report.gaps.length + report.notes.length + terminalLines(report.stale).length;
    this.draw = remembered(drawNotes);
  }

  get title() {
    return this.size > 0 && ["Notes", span("badge", count(this.size))];
  }
}
