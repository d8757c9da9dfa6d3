/* A race: the two waves side by side with their barriers, and the bytes where they meet. */
import { quoteLink } from "./card_finding.js";
import { element, span, titled } from "./dom.js";
import { linkedText, rowLink } from "./links.js";
import { view } from "./view.js";
import { count, sayPlace, sayRow } from "./words.js";

const MOST_BARRIERS_NAMED = 3;

/* The first barrier on each way on from a row, or back from it if `step` is -1. `reachesEdge` if
 * some way has none before the kernel's end, or start. */
function nearestBarriers(row, step) {
  const { rows } = view.listing;
  const found = { barriers: new Set(), reachesEdge: false };
  const seen = new Set();
  const waiting = [[row.block, row.number + step]];
  for (const [block, from] of waiting) {
    let at = from;
    while (rows[at] && rows[at].block === block && !rows[at].isBarrier) at += step;
    if (rows[at] && rows[at].block === block) {
      found.barriers.add(rows[at]);
      continue;
    }
    if (step > 0 ? !block.next.length : block.row.number === 0) found.reachesEdge = true;
    for (const other of step > 0 ? block.next : block.previous) {
      if (!seen.has(other)) waiting.push([other, step > 0 ? other.row.number : other.end - 1]);
      seen.add(other);
    }
  }
  return found;
}

function barrierCell(quote, step, finding) {
  if (!view.listing) return element("div");
  const { barriers, reachesEdge } = nearestBarriers(view.listing.rows[quote.row], step);
  const named = [...barriers].slice(0, MOST_BARRIERS_NAMED);
  const choices = [
    ...named.map(row => ["barrier at ", rowLink(row, sayRow(row), finding)]),
    barriers.size > named.length && `${count(barriers.size - named.length)} more`,
    reachesEdge && (step > 0 ? "the kernel's end" : "the kernel's start"),
  ].filter(Boolean);
  return element(
    "div",
    "barrier",
    choices.map((choice, place) => [place > 0 && ", or ", choice]),
  );
}

function quoteCell(className, quote, finding) {
  return element(
    "div",
    className,
    quoteLink(quote, finding, sayPlace(quote.place)),
    element("code", "", (quote.expansion || quote.written).trim()),
    quote.note && element("p", "", linkedText(quote.note, finding)),
  );
}

function hexOf(number) {
  return `0x${number.toString(16)}`;
}

/* Each range is [start, end). */
function sharedRanges([first, second]) {
  return first
    .flatMap(([start, end]) =>
      second.map(([from, to]) => [Math.max(start, from), Math.min(end, to)]),
    )
    .filter(([start, end]) => start < end);
}

function byteTrack(name, className, ranges, low, high) {
  const pieces = ranges.map(([start, end]) => {
    const piece = titled(element("i", className), `${hexOf(start)} to ${hexOf(end - 1)}`);
    piece.style.left = `${(100 * (start - low)) / (high - low)}%`;
    piece.style.width = `${(100 * (end - start)) / (high - low)}%`;
    return piece;
  });
  return [span("dim", name), element("div", "track", pieces)];
}

/* Where the addresses are not known exactly, the finding's remarks name one byte. */
function meetingBytes({ first, second, touched }) {
  const shared = sharedRanges(touched);
  if (!shared.length) return null;
  const low = Math.min(...touched.map(ranges => ranges[0][0]));
  const high = Math.max(...touched.map(ranges => ranges[ranges.length - 1][1]));
  const size = shared.reduce((sum, [start, end]) => sum + end - start, 0);
  const [from, to] = [shared[0][0], shared[shared.length - 1][1] - 1].map(hexOf);
  const where = shared.length === 1 ? `from ${from} to ${to}` : `between ${from} and ${to}`;
  return element(
    "div",
    "meeting",
    element("h4", "", `Both touch ${count(size, "byte")}, ${where}`),
    byteTrack(`wave ${first}`, "", touched[0], low, high),
    byteTrack(`wave ${second}`, "", touched[1], low, high),
    byteTrack("both", "shared", shared, low, high),
    span(""),
    element("div", "ends dim", span("", hexOf(low)), span("", hexOf(high - 1))),
  );
}

export function raceDiagram(finding) {
  const { waves, consumer, quotes } = finding;
  const producer = finding.producer || consumer;
  const [wait, barrier] = ["wait", "barrier"].map(role => quotes.find(each => each.role === role));
  const around = (quote, step) => barrierCell(quote, step, finding);
  const access = quote => quoteCell("access", quote, finding);
  const blank = () => element("div");
  /* Time runs down. Without a barrier between them the two stand level, as either may be first. */
  const steps = barrier
    ? [
        [around(producer, -1), blank()],
        [access(producer), blank()],
        wait && [quoteCell("step", wait, finding), blank()],
        [quoteCell("barrier", barrier, finding), around(consumer, -1)],
        [element("div", "in-flight", "may still be in flight"), access(consumer)],
        [blank(), around(consumer, 1)],
      ]
    : [
        [around(producer, -1), around(consumer, -1)],
        [access(producer), access(consumer)],
        wait && [quoteCell("step", wait, finding), blank()],
        [around(producer, 1), around(consumer, 1)],
      ];
  const heads = [waves.first, waves.second].map(wave => element("h4", "", `wave ${wave}`));
  return [element("div", "race", heads, steps), meetingBytes(waves)];
}
