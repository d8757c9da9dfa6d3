/* The side's account of the clocks: the text report's summary, and bars that explain its terms. */
import { barred, byId, element, fill, remembered, span, swatch } from "./dom.js";
import { costOf } from "./kernel.js";
import { report } from "./report.js";
import { summaryOf } from "./terminal.js";
import { view } from "./view.js";
import { count } from "./words.js";

/* The errors of the kernel that lie in the code that was timed. */
export function errorsInTiming() {
  const { kernel, listing, timing } = view;
  return kernel.findings.filter(
    ({ isError, consumer }) => isError && costOf(timing, listing.rows[consumer.row]),
  ).length;
}

function sayErrors() {
  const here = errorsInTiming();
  const all = view.kernel.findings.filter(finding => finding.isError).length;
  if (here) {
    const found = `check finds ${count(here, "error")} here`;
    return element("p", "error", `${found}, so the clocks are those of broken code.`);
  }
  return all > 0 && element("p", "dim", `check finds ${count(all, "error")} outside this region.`);
}

function barTable(title, bars) {
  const shown = bars.filter(bar => bar.share > 0).sort((a, b) => b.share - a.share);
  const cells = ({ share, figure, name, meaning, key }) => [
    barred("figure stall", share, figure),
    element("p", "", key, element("code", "", name), " ", span("dim", meaning)),
  ];
  return [element("h3", "", title), element("div", "bars", shown.map(cells))];
}

function drawClocks(scope) {
  const { timing, spent, busy, clocks, per } = scope;
  const isLoop = scope !== timing;
  fill(
    byId("clocks"),
    sayErrors(),
    summaryOf(scope.text),
    barTable(
      `What a wave is doing, in clocks${isLoop ? " a trip" : ""}`,
      report.reasons.map((reason, number) => ({
        ...reason,
        share: spent[number] / clocks,
        figure: count(spent[number] / per),
      })),
    ),
    barTable(
      "How busy each unit is, and what it runs",
      report.units.map((unit, number) => ({
        ...unit,
        key: swatch(unit.name),
        share: busy[number] / 100,
        figure: `${busy[number]}%`,
      })),
    ),
  );
}

export class ClocksTab {
  constructor() {
    this.drawClocks = remembered(drawClocks);
  }

  get title() {
    return view.timing && "Clocks";
  }

  draw() {
    this.drawClocks(view.scope);
  }
}
