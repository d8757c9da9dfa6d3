/* The side's list of findings, and its filters. */
import { byId, cutInMiddle, element, fill, remembered, span, titled } from "./dom.js";
import { toFinding } from "./places.js";
import { report } from "./report.js";
import { go } from "./state.js";
import { view } from "./view.js";
import { VirtualList } from "./virtual_list.js";
import { count } from "./words.js";

function namesKernels() {
  return report.kernels.length > 1 && !(view.kernel && view.state.only);
}

function findingRow({ severity, cause, consumer, kernel, message }) {
  const row = element(
    "div",
    "",
    span(`sign ${severity}`, severity === "error" ? "●" : "▲"),
    span("place", consumer.place),
    span(`rule ${severity}`, cause.rule),
    namesKernels() ? cutInMiddle("rest dim", kernel.title) : span("rest dim", message),
  );
  return titled(row, `${severity}: ${message}\nin ${kernel.title}\n${consumer.file}`);
}

/* Each cause, with its count among the findings that the other filters let through. */
function fillCauseMenu(only, severity, chosen) {
  const counts = new Map();
  for (const finding of only ? only.findings : report.findings)
    if (!severity || finding.severity === severity)
      counts.set(finding.cause, (counts.get(finding.cause) || 0) + 1);
  const option = cause =>
    new Option(
      `${cause.key}. ${cause.rule}: ${cause.shape} (${count(counts.get(cause) || 0)})`,
      cause.key,
    );
  const causes = report.causes.filter(cause => counts.has(cause) || cause === chosen);
  fill(byId("filter-cause"), new Option("all causes", ""), causes.map(option));
}

export class FindingsTab {
  constructor() {
    this.list = new VirtualList(byId("findings"), { makeRow: findingRow, changeFor: toFinding });
    this.fillCauseMenu = remembered(fillCauseMenu);
    for (const name of ["only", "cause", "severity"])
      byId(`filter-${name}`).addEventListener("change", ({ target }) =>
        go({ [name]: target.value }),
      );
    byId("filters").hidden = report.findings.length < 2 && report.kernels.length < 2;
  }

  get title() {
    return report.findings.length > 0 && ["Findings", span("badge", count(view.findings.length))];
  }

  draw() {
    const { kernel, findings, cause, severity } = view;
    const only = view.state.only ? kernel : null;
    this.fillCauseMenu(only, severity, cause);
    byId("filter-only").hidden = !kernel || report.kernels.length < 2;
    byId("filter-only").value = only ? "1" : "";
    byId("filter-cause").value = cause ? cause.key : "";
    byId("filter-severity").value = severity || "";
    byId("no-findings").hidden = findings.length > 0;
    this.list.show(findings, findings.indexOf(view.finding), namesKernels());
  }
}
