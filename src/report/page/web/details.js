/* The lower part of the side: whatever is chosen, in full. */
import { causeCard, findingCard } from "./card_finding.js";
import { lineCard, oldLineCard } from "./card_line.js";
import { byId, element, fill, remembered } from "./dom.js";
import { view } from "./view.js";

function cardsOfChoice() {
  const { kernel, finding, row, cause } = view;
  if (!kernel) return cause ? [causeCard(cause)] : [];
  const others = kernel.findings.filter(
    each => each !== finding && row && each.consumer.row === row.number,
  );
  /* A click on the timeline asks about a wave, so that answer comes first. */
  const findings = [finding, ...others].filter(Boolean).map(findingCard);
  const line = [row && lineCard(row), view.oldRow && oldLineCard(view.oldRow)].filter(Boolean);
  return view.moment ? [...line, ...findings] : [...findings, ...line];
}

function drawDetails(lastFinding) {
  const box = byId("details");
  const cards = cardsOfChoice();
  const hint = view.kernel
    ? "Choose a line, a finding or a stall. Press ? for the keys."
    : "Choose a cause, a kernel or a finding. Press ? for the keys.";
  const scrolled = view.finding && view.finding === lastFinding ? box.scrollTop : 0;
  fill(box, view.lost && element("p", "warning", view.lost), cards);
  if (!cards.length) box.append(element("p", "dim", hint));
  box.scrollTop = scrolled;
  byId("side").classList.toggle("has-choice", cards.length > 0);
}

export class Details {
  constructor() {
    this.drawChoice = remembered(finding => {
      drawDetails(this.lastFinding);
      this.lastFinding = finding;
    });
  }

  draw() {
    const { finding, kernel, row, scope, moment, cause, lost, state } = view;
    byId("details").hidden = !view.isOpen.details;
    this.drawChoice(
      finding,
      kernel,
      row,
      view.oldRow,
      scope,
      moment,
      cause,
      lost,
      state.tab === "blocks",
    );
  }
}
