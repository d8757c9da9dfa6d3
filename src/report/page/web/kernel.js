/* One function's listing, as code.c and clocks.c write it, with names for its columns and
 * references in place of numbers. */
import { byId } from "./dom.js";
import { report } from "./report.js";
import { keyByName, sayRow } from "./words.js";

const LISTINGS_KEPT = 4;
const loadedListings = new Map();

function readAddresses(rows) {
  let last;
  return rows.map(([, address]) => {
    if (!address) return "";
    last = typeof address === "string" ? BigInt(address) : last + BigInt(address);
    return `0x${last.toString(16)}`;
  });
}

function readRows(data) {
  const say = number => (number === undefined ? "" : data.strings[number]);
  const addresses = readAddresses(data.rows);
  const rows = data.rows.map(([line, , text, extras = {}], number) => ({
    number,
    line,
    address: addresses[number],
    place: line ? String(line) : addresses[number],
    text: say(text),
    file: say(extras.file),
    comment: say(extras.comment),
    written: say(extras.written),
    call: say(extras.call),
    registers: say(extras.registers),
    labels: extras.labels ? [...new Set(extras.labels.map(say))] : null,
    isBarrier: Boolean(extras.isBarrier),
    target: null,
    wait: null,
    use: null,
    linkedFrom: null,
    source: null,
    block: null,
    key: "",
  }));
  data.rows.forEach(([, , , extras], number) => {
    for (const link of extras ? ["target", "wait", "use"] : []) {
      const to = (rows[number][link] = rows[extras[link]] || null);
      if (to) (to.linkedFrom = to.linkedFrom || []).push({ link, row: rows[number] });
    }
  });
  /* With debug information a compiler labels every few instructions, for no reader's sake. */
  for (const row of rows.filter(each => each.labels)) {
    const kept = row.labels.filter(label => !/^\.L(tmp|func_begin)\d+$/.test(label));
    if (kept.length || !rowsLinkedTo(row, "target").length) row.labels = kept.length ? kept : null;
  }
  /* The assembler has made a number of the author's label. */
  for (const row of rows.filter(each => each.line && each.target)) {
    const name = row.target.labels ? row.target.labels[0] : `(${sayRow(row.target)})`;
    row.text = row.text.replace(/ -?\d+$/, () => ` ${name}`);
  }
  return rows;
}

/* Rows from the same line of source share one object. */
function addSources(rows, { sources, strings }) {
  const known = new Map();
  sources.forEach(([first, ...chain], place) => {
    if (!chain.length) return;
    const lines = chain.map(([file, line, text]) => ({
      file: strings[file],
      line,
      text: strings[text],
    }));
    const key = chain.join();
    if (!known.has(key)) known.set(key, { ...lines[0], inlinedAt: lines.slice(1) });
    const end = place + 1 < sources.length ? sources[place + 1][0] : rows.length;
    for (let number = first; number < end; number++) rows[number].source = known.get(key);
  });
}

function readBlocks(rows, data) {
  const blocks = data.blocks.map(([first, label, , critical, resources, unit, boundBy]) => ({
    row: rows[first],
    label: data.strings[label],
    bound: critical === undefined ? null : Math.max(critical, resources),
    critical,
    resources,
    unit: report.units[unit],
    boundBy: data.strings[boundBy],
    previous: [],
  }));
  blocks.forEach((block, number) => {
    const [first, , next, , , , , above, below] = data.blocks[number];
    const end = number + 1 < blocks.length ? blocks[number + 1].row.number : rows.length;
    Object.assign(block, { end, above: blocks[above], below: blocks[below] });
    block.next = next.map(to => blocks[to]);
    for (const successor of block.next) successor.previous.push(block);
    for (let at = first; at < end; at++) rows[at].block = block;
  });
  return blocks;
}

function readCost(columns, rowAt, loopAt, strings, shared) {
  const [runs, unit, issue, busy, latency, counters, loop] = shared(columns[0]);
  const [, stall = 0, reason, blocker] = columns.length > 2 ? columns : [];
  const rare = columns[stall ? 4 : 1];
  const cost = {
    runs,
    stall,
    meanStall: runs ? stall / runs : 0,
    reason: report.reasons[reason],
    blocker: stall ? rowAt(blocker) : null,
    unit: report.units[unit],
    issue,
    busy,
    latency,
    counters,
    loop: loopAt.get(loop),
    ...rare,
  };
  if (cost.late) {
    const [register, producer, clocks, isPartial] = cost.late;
    cost.late = { register: strings[register], producer: rowAt(producer), clocks, isPartial };
  }
  if (cost.banks) {
    const [phases, lowest, banks, words, wave, isAtomic, isRelative] = cost.banks;
    cost.banks = { phases: strings[phases], lowest, banks, words, wave, isAtomic, isRelative };
  }
  return cost;
}

/* A timing and each of its loops is a scope: it has clocks, a critical path and a summary. */
function readTiming(timing, rows, strings) {
  const rowAt = number => rows[timing.first + number];
  const loopAt = new Map(timing.loops.map(loop => [loop.row, loop]));
  timing.row = rowAt(0);
  /* Where waves are replaced as they end, none is the first, and stalls are a mean. */
  timing.whose = timing.hasTurnover ? "average wave" : "first wave";
  const numbers = [];
  const shared = at => numbers[at] || (numbers[at] = strings[at].split(" ").map(Number));
  timing.costs = timing.costs.map(cost => readCost(cost, rowAt, loopAt, strings, shared));
  for (const scope of [timing, ...timing.loops])
    Object.assign(scope, { timing, path: new Set(scope.path.map(rowAt)), rowAt });
  for (const loop of timing.loops) {
    const entries = timing.costs[loop.row].runs;
    Object.assign(loop, { row: rowAt(loop.row), outer: loopAt.get(loop.outer), runs: entries });
  }
  timing.loopByKey = keyByName(timing.loops, loop => loop.label);
  for (const advice of timing.advice)
    for (const role of ["row", "before", "stalled"]) advice[role] = rowAt(advice[role]);
  return timing;
}

function readListing(data) {
  const rows = readRows(data);
  addSources(rows, data);
  const blocks = readBlocks(rows, data);
  const timings = data.timings.map(timing => readTiming(timing, rows, data.strings));
  return {
    rows,
    rowByKey: keyByName(rows, row => (row.file ? `${row.file}:${row.place}` : row.place)),
    files: [...new Set(rows.map(row => row.file))].filter(Boolean),
    hasLines: rows.some(row => row.line),
    blocks,
    askedBlock: blocks[data.askedBlock],
    tracedWaves: data.tracedWaves,
    timings,
    timingByKey: keyByName(timings, timing => timing.region || ""),
  };
}

function listingIn(id) {
  if (!loadedListings.has(id)) {
    if (!byId(id)) return null;
    if (loadedListings.size === LISTINGS_KEPT) loadedListings.delete([...loadedListings.keys()][0]);
    loadedListings.set(id, readListing(JSON.parse(byId(id).textContent)));
  }
  /* The first in the map is the one that has gone unused for longest. */
  const listing = loadedListings.get(id);
  loadedListings.delete(id);
  return loadedListings.set(id, listing).get(id);
}

/* Null if the page has none. */
export function listingOf(kernel) {
  return listingIn(`listing-${kernel.number}`);
}

/* On a diff's page, the version before the edit; or null. */
export function oldListingOf(kernel) {
  return listingIn(`old-${kernel.number}`);
}

/* The rows whose "target", "wait" or "use" this one is. */
export function rowsLinkedTo(row, link) {
  return (row.linkedFrom || []).filter(each => each.link === link).map(each => each.row);
}

/* Undefined for a row outside the timed region, or with no timing. */
export function costOf(timing, row) {
  return timing ? timing.costs[row.number - timing.first] : undefined;
}

/* In whichever region holds the row. */
export function costIn(listing, row) {
  return costOf(
    listing.timings.find(timing => costOf(timing, row)),
    row,
  );
}

export function isInLoop(loop, row) {
  const cost = costOf(loop.timing, row);
  let around = cost && cost.loop;
  while (around && around !== loop) around = around.outer;
  return Boolean(around);
}

/* The instruction at a line or address that a user typed. A line may be a label or a comment, and
 * an address may be inside an instruction. */
export function rowNear(listing, place) {
  if (/^0x[0-9a-f]+$/i.test(place)) {
    const address = Number(place);
    const row = listing.rows.findLast(each => each.address && Number(each.address) <= address);
    const isPastEnd =
      row === listing.rows[listing.rows.length - 1] && Number(row.address) < address;
    return isPastEnd ? undefined : row;
  }
  const line = /^\d+$/.test(place) ? Number(place) : NaN;
  const after = listing.rows.find(row => !row.file && row.line >= line);
  return after && (after.number || after.line === line) ? after : undefined;
}
