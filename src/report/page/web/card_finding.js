/* A finding in full. Its words are the text report's. */
import { raceDiagram } from "./card_race.js";
import { element, span } from "./dom.js";
import { link, linkedText, rowLink } from "./links.js";
import { view } from "./view.js";
import { count } from "./words.js";

/* With the operand marked that the text report puts carets under. */
function withCarets(text, { caretColumn, caretWidth }) {
  const letters = [...text];
  const part = (from, to) => letters.slice(from, to).join("");
  const end = caretColumn + caretWidth;
  const before = part(0, caretColumn).trimStart();
  return [before, element(before ? "mark" : "span", "", part(caretColumn, end)), part(end)];
}

export function quoteLink(quote, finding, text = quote.place) {
  return view.listing ? rowLink(view.listing.rows[quote.row], text, finding) : text;
}

export function quoteCode(quote) {
  const { written, expansion } = quote;
  return [
    written && expansion && element("code", "dim", written.trim()),
    element("code", "", withCarets(expansion || written, quote)),
  ];
}

function quoteCells(quote, finding) {
  const { role, file, note } = quote;
  const style = role === "consumer" ? finding.severity : "aside-note";
  return [
    span("place", quoteLink(quote, finding)),
    element(
      "div",
      `quote ${role}`,
      file !== finding.consumer.file && element("p", "dim", `in ${file}`),
      quoteCode(quote),
      note && element("p", style, linkedText(note, finding)),
    ),
  ];
}

export function causeCard(cause) {
  return element(
    "article",
    "card",
    element("h3", "", span(cause.severity, `cause ${cause.key}: `), cause.rule),
    element("p", "", cause.summary),
    element("p", "dim", `${count(cause.findings, "finding")} in ${count(cause.files, "file")}`),
    element("p", "", linkedText(cause.explanation)),
  );
}

export function findingCard(finding) {
  const { severity, message, cause, quotes, remarks } = finding;
  const others = () => ({ cause: cause.key, severity: null, only: null, tab: "findings" });
  const share = `${count(cause.findings, "finding")} in ${count(cause.files, "file")}`;
  return element(
    "article",
    `card finding is-${severity}`,
    element(
      "h3",
      "",
      span(severity, `${severity}: `),
      linkedText(message, finding),
      " ",
      span("rule", `[${cause.rule}]`),
    ),
    finding.waves
      ? raceDiagram(finding)
      : element(
          "div",
          "quotes",
          quotes.map(quote => quoteCells(quote, finding)),
        ),
    element(
      "div",
      "summary",
      remarks.map(({ label, text }) => [
        span("heading", label),
        element("p", "", linkedText(text, finding)),
      ]),
      cause.findings > 1 && [span("heading", `cause ${cause.key}`), link(others, share)],
    ),
    element(
      "details",
      "",
      element("summary", "", `About ${cause.rule}`),
      element("p", "", linkedText(cause.explanation)),
    ),
  );
}
