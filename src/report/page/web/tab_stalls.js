/* The side's ranking of stalls, in the whole run or in one trip of the chosen loop. */
import { barred, byId, element, fill, remembered, span, titled } from "./dom.js";
import { isInLoop } from "./kernel.js";
import { linkedText, term } from "./links.js";
import { toRow } from "./places.js";
import { go } from "./state.js";
import { view } from "./view.js";
import { VirtualList } from "./virtual_list.js";
import { count } from "./words.js";

function rankStalls(timing, loop, byMeasured) {
  const clocksOf = cost => {
    if (!byMeasured) return loop ? loop.runs && cost.stall / loop.runs : cost.stall;
    return cost.measuredRuns ? cost.measured * cost.measuredRuns : 0;
  };
  return timing.costs
    .map((cost, number) => ({ row: timing.rowAt(number), cost, clocks: clocksOf(cost) }))
    .filter(({ row, clocks }) => clocks > 0 && (!loop || isInLoop(loop, row)))
    .sort((a, b) => b.clocks - a.clocks);
}

function isRankedByMeasured() {
  return view.timing.isMeasured && view.state.rank === "measured";
}

const rankedStalls = remembered(rankStalls);

/* Worst first. */
export function stallsInView() {
  return view.timing ? rankedStalls(view.timing, view.loop, isRankedByMeasured()) : [];
}

function stallRow({ row, cost, clocks }) {
  const made = element(
    "div",
    "",
    barred("figure stall", clocks / stallsInView()[0].clocks, count(clocks)),
    span("place", row.place),
    span("rest", row.text),
    cost.blocker && span("dim", term(cost.reason)),
  );
  return titled(made, row.text);
}

function stallsCaption() {
  const { timing, loop } = view;
  if (isRankedByMeasured()) return "Clocks lost on the GPU, in the whole trace";
  if (loop && !loop.runs) return `${loop.label} is not on the path that was timed.`;
  if (!stallsInView().length) return `The ${timing.whose} never stalls here.`;
  const when = loop ? `a trip of ${loop.label}` : "the whole run";
  return `Clocks that the ${timing.whose} loses in ${when}`;
}

export class StallsTab {
  constructor() {
    this.list = new VirtualList(byId("stalls"), {
      makeRow: stallRow,
      changeFor: ({ row }) => toRow(row),
    });
    this.drawAdvice = remembered(timing =>
      fill(
        byId("advice"),
        timing.advice.map(({ text }) =>
          element("p", "", span("good strong", "advice: "), linkedText(text)),
        ),
      ),
    );
    byId("rank").addEventListener("change", ({ target }) => go({ rank: target.value }));
  }

  get title() {
    return view.timing && "Stalls";
  }

  draw() {
    const stalls = stallsInView();
    this.drawAdvice(view.timing);
    byId("stalls-caption").textContent = stallsCaption();
    byId("rank").hidden = !view.timing.isMeasured;
    byId("rank").value = isRankedByMeasured() ? "measured" : "";
    this.list.show(
      stalls,
      stalls.findIndex(({ row }) => row === view.row),
    );
  }
}
