/* The strip beside the listing's scroll bar: where the stalls, findings and matches are. */
import { byId, colour, penFor } from "./dom.js";
import { costOf } from "./kernel.js";
import { ROW_HEIGHT } from "./virtual_list.js";

const MARK_HEIGHT = 3;

export function startMinimap(box) {
  const canvas = byId("minimap");
  canvas.addEventListener("click", event => {
    box.scrollTop = (event.offsetY / canvas.clientHeight) * box.scrollHeight - box.clientHeight / 2;
  });
}

export function drawMinimap(layout, timing, matches, height) {
  const canvas = byId("minimap");
  const width = canvas.clientWidth;
  const pen = penFor(canvas, width, height);
  const scale = Math.min(ROW_HEIGHT, height / layout.items.length);
  const [stalls, marks] = [new Map(), new Map()];
  layout.items.forEach(({ kind, row, finding, change }, place) => {
    const top = Math.floor(place * scale);
    const cost = kind === "instruction" && row && costOf(timing, row);
    if (cost && cost.stall) stalls.set(top, Math.max(stalls.get(top) || 0, cost.meanStall));
    if (marks.get(top) === "error") return;
    if (kind === "finding") marks.set(top, finding.severity);
    else if (matches && matches.set.has(row)) marks.set(top, "link");
    else if (change) marks.set(top, "changed-mark");
  });
  const markHeight = Math.max(MARK_HEIGHT, scale - 2);
  pen.fillStyle = colour("stall-strong");
  for (const [top, stall] of stalls) {
    pen.globalAlpha = 0.15 + 0.85 * Math.sqrt(stall / layout.worstStall);
    pen.fillRect(0, top, width / 2 - 1, markHeight);
  }
  pen.globalAlpha = 1;
  const pens = new Map([...new Set(marks.values())].map(name => [name, colour(name)]));
  for (const [top, name] of marks) {
    pen.fillStyle = pens.get(name);
    pen.fillRect(width / 2, top, width / 2, markHeight);
  }
}
