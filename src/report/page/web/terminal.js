/* Shows parts of the text report, which come with a terminal's colours. */
import { element, span } from "./dom.js";
import { linkedText, rowLink } from "./links.js";
import { view } from "./view.js";

const STYLE_OF_CODE = {
  1: "strong",
  2: "quoted",
  "1;31": "error",
  "1;32": "good",
  "1;33": "warning",
  "1;34": "heading",
};

/* For each line, its runs of text in one style. */
export function terminalLines(text) {
  let style = "";
  const runsOf = line =>
    line.split("\u001b[").map((piece, place) => {
      const end = place ? piece.indexOf("m") : -1;
      if (place) style = STYLE_OF_CODE[piece.slice(0, end)] || "";
      return { style, text: piece.slice(end + 1) };
    });
  return text
    .split("\n")
    .map(line => runsOf(line).filter(run => run.text))
    .filter(runs => runs.some(run => run.text.trim()));
}

export function plainRuns(runs) {
  return runs.map(({ style, text }) => span(style, text));
}

function linkedBlocks(text) {
  const blocks = new Map(view.listing.blocks.map(block => [block.label, block]));
  return text
    .split(/(: |, |; )/)
    .map(piece => (blocks.has(piece) ? rowLink(blocks.get(piece).row, piece) : piece));
}

/* A summary from `analyze`: a title, and then lines that each start with a heading. What was
 * assumed, which the text has before the range, goes last here, where there is less room. */
export function summaryOf(text) {
  const made = element("div", "summary");
  const [title, ...lines] = terminalLines(text);
  const first = Math.max(
    0,
    lines.findIndex(runs => runs.some(run => run.text.trim() === "range")),
  );
  for (const runs of [title, ...lines.slice(first), ...lines.slice(0, first)]) {
    const heading = runs.find(run => run.style === "heading");
    const name = heading ? heading.text.trim() : "";
    const linked = name === "path" ? linkedBlocks : linkedText;
    const body = runs
      .slice(runs.indexOf(heading) + 1)
      .map(run => span(run.style, run.style === "quoted" ? run.text : linked(run.text)));
    if (heading) made.append(span("heading", name), element("p", "", body));
    else made.append(element("p", "title", body));
  }
  return made;
}
