/* The arrows beside the listing. They are the chosen line's alone, and each kind has its own lane,
 * so that the many loads which share a wait cannot hide the one that it stalls on. */
import { byId, fill, withAttributes } from "./dom.js";
import { costOf, rowsLinkedTo } from "./kernel.js";
import { view } from "./view.js";
import { ROW_HEIGHT } from "./virtual_list.js";

export const ARROW_KINDS = [
  { kind: "fault", meaning: "from a finding's producer to the instruction that comes too early" },
  { kind: "blame", meaning: "from the cause of a stall to the instruction that stalls" },
  { kind: "wait", meaning: "from a load to the wait that covers it" },
  { kind: "use", meaning: "from a load to the first use of its result" },
];
const ARROWS_RIGHT = 36;
const LANE_STEP = 7;

export function arrowsOfChoice() {
  const { row, finding, listing, moment } = view;
  if (!row) return [];
  const cost = costOf(view.timing, row);
  const blocker = moment ? moment.blocker : cost && cost.blocker;
  const arrows = [{ kind: "blame", from: blocker, to: row }];
  if (finding && finding.producer) {
    const [from, to] = [finding.producer, finding.consumer].map(quote => listing.rows[quote.row]);
    arrows.unshift({ kind: "fault", from, to });
  }
  for (const kind of ["wait", "use"]) {
    arrows.push({ kind, from: row, to: row[kind] });
    for (const load of rowsLinkedTo(row, kind)) arrows.push({ kind, from: load, to: row });
  }
  /* Of two arrows between the same rows, the first says more. */
  const isRepeat = (arrow, place) =>
    arrows
      .slice(0, Math.min(place, 2))
      .some(({ from, to }) => from === arrow.from && to === arrow.to);
  return arrows.filter(
    (arrow, place) => arrow.from && arrow.to && arrow.from !== arrow.to && !isRepeat(arrow, place),
  );
}

function shape(tag, attributes) {
  return withAttributes(document.createElementNS(byId("arrows").namespaceURI, tag), attributes);
}

export function drawArrows(arrows, places, box) {
  const heightOf = row => {
    const height = (places[row.number] + 0.5) * ROW_HEIGHT - box.scrollTop;
    return Math.max(-ROW_HEIGHT, Math.min(height, box.clientHeight + ROW_HEIGHT));
  };
  const drawn = ARROW_KINDS.flatMap(({ kind }, lane) => {
    const x = ARROWS_RIGHT - 10 - lane * LANE_STEP;
    const shift = [-3, 0, 3, 6][lane];
    return arrows
      .filter(arrow => arrow.kind === kind)
      .map(({ from, to }) => {
        const [start, end] = [heightOf(from) + shift, heightOf(to) + shift];
        const head = `M${ARROWS_RIGHT - 4} ${end - 3}l4 3l-4 3`;
        const d = `M${ARROWS_RIGHT} ${start}H${x}V${end}H${ARROWS_RIGHT}${head}`;
        return shape("path", { class: kind, d, "data-from": from.key, "data-to": to.key });
      });
  });
  fill(byId("arrows"), drawn.reverse());
}
