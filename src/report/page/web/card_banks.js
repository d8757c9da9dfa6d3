/* An LDS access as a map of lanes to banks. */
import { element, span, titled, withAttributes } from "./dom.js";
import { count } from "./words.js";

const WORD_BYTES = 4;

/* For each bank, what a phase asks of it: a list of lanes for each clock that it takes. */
function turnsOfBanks(lanes, { banks, words, isAtomic }) {
  const turns = Array.from({ length: banks }, () => new Map());
  for (const { lane, word } of lanes) {
    for (let at = word; at < word + words; at++) {
      const [bank, key] = [turns[at % banks], isAtomic ? lane : at];
      bank.set(key, [...(bank.get(key) || []), lane]);
    }
  }
  return turns.map(bank => [...bank.values()]);
}

function readPhases(map) {
  return map.phases.split(",").map(text => {
    const [clocks, ...pairs] = text.split(" ");
    const lanes = pairs.map(pair => {
      const [lane, offset] = pair.split(":").map(Number);
      const address = map.lowest + offset;
      return { lane, address, word: Math.floor(address / WORD_BYTES) };
    });
    return { clocks: Number(clocks), lanes, turns: turnsOfBanks(lanes, map) };
  });
}

/* "0-3, 20-23" */
function sayLanes(numbers) {
  const runs = [];
  for (const number of numbers) {
    const last = runs[runs.length - 1];
    if (last && last[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(", ");
}

function laneGrid(phases, map) {
  const cells = [];
  phases.forEach(({ lanes, turns }, phase) => {
    for (const { lane, address, word } of lanes) {
      const bank = word % map.banks;
      const rivals = turns[bank].filter(turn => !turn.includes(lane)).flat();
      const cell = span(rivals.length ? "lane conflict" : "lane", bank);
      const clash = rivals.length ? `\nconflicts with lanes ${sayLanes(rivals)}` : "";
      const title = `lane ${lane}: byte ${address}, bank ${bank}, phase ${phase + 1}${clash}`;
      cells[lane] = withAttributes(cell, { title, "data-lane": lane });
    }
  });
  const lines = Array.from({ length: Math.ceil(cells.length / 16) }, (_, line) => [
    span("dim", `${16 * line}+`),
    Array.from({ length: 16 }, (_, place) => cells[16 * line + place] || span("lane off", "·")),
  ]);
  return element("div", "lanes", lines);
}

function phaseStrip({ clocks, lanes, turns }) {
  const cells = turns.map((asked, bank) => {
    const kind = asked.length > 1 ? "conflict" : asked.length ? "used" : "";
    const who = asked.length ? `lanes ${asked.map(sayLanes).join("; then ")}` : "no lane";
    return titled(span(`bank ${kind}`), `bank ${bank}: ${who}`);
  });
  return [
    span("dim", sayLanes(lanes.map(({ lane }) => lane))),
    element("div", "strip", cells),
    span(clocks > 1 ? "error" : "dim", count(clocks, "clock")),
  ];
}

export function bankMap({ banks: map, conflict }) {
  const phases = readPhases(map);
  const verdict =
    conflict > 1 ? `a ${Number(conflict.toPrecision(3))}-way conflict in LDS` : "no bank conflict";
  const width = map.words > 1 ? `the first of its ${map.words} banks` : "its bank";
  const base = map.isRelative ? ", counted from a base that is not known" : "";
  return element(
    "div",
    "banks",
    element("h4", conflict > 1 ? "error" : "good", verdict),
    element("p", "dim", `Each lane of wave ${map.wave} with ${width}${base}:`),
    laneGrid(phases, map),
    element(
      "p",
      "dim",
      `These groups of lanes take turns at the ${map.banks} banks. A bank gives one word a clock:`,
    ),
    element("div", "phases", phases.map(phaseStrip)),
  );
}
