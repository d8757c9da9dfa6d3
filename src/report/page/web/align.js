/* Lines up two listings. This is only for display: the proof does not use it. */

/* Myers's search keeps the square of this in memory. */
const MOST_EDITS = 1500;

/* A stretch is [oldFrom, oldTo, newFrom, newTo]. These functions add to `pairs` each [old, new]
 * whose keys are equal, in order. */

/* By Myers's algorithm. False, having added nothing, if it takes too many edits. */
function pairByFewestEdits(olds, news, [a, aEnd, b, bEnd], pairs) {
  /* reach[edits][(diagonal + edits) / 2] is how far into the old keys that many edits lead. */
  const reach = [];
  const stepsDown = (last, at) => at === 0 || (at < last.length && last[at - 1] < last[at]);
  const startOf = (edits, at) => {
    const last = reach[edits - 1];
    return !edits ? 0 : stepsDown(last, at) ? last[at] : last[at - 1] + 1;
  };
  const goal = aEnd - a - (bEnd - b);
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    reach.push(new Int32Array(edits + 1));
    for (let at = 0; at <= edits; at++) {
      const shift = b - (2 * at - edits);
      let x = startOf(edits, at);
      while (a + x < aEnd && shift + x < bEnd && olds[a + x] === news[shift + x]) x++;
      reach[edits][at] = x;
    }
    let at = (goal + edits) / 2;
    if (!(a + reach[edits][at] >= aEnd)) continue;
    const found = [];
    for (; edits >= 0; edits--) {
      for (let x = reach[edits][at] - 1; x >= startOf(edits, at); x--)
        found.push([a + x, b + x - (2 * at - edits)]);
      if (edits && !stepsDown(reach[edits - 1], at)) at--;
    }
    for (const pair of found.reverse()) pairs.push(pair);
    return true;
  }
  return false;
}

/* The most pairs, of keys that each side has just once, that keep their order. */
function landmarks(olds, news, [a, aEnd, b, bEnd]) {
  const placesOf = (keys, from, to) => {
    const places = new Map();
    for (let at = from; at < to; at++) places.set(keys[at], places.has(keys[at]) ? -1 : at);
    return places;
  };
  const inNew = placesOf(news, b, bEnd);
  const ends = [];
  for (const [key, old] of placesOf(olds, a, aEnd)) {
    const place = inNew.get(key);
    if (old < 0 || !(place >= 0)) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].pair[1] < place) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair: [old, place], before: ends[low - 1] };
  }
  const chain = [];
  for (let end = ends.pop(); end; end = end.before) chain.push(end.pair);
  return chain.reverse();
}

/* Calls `visit` with the stretch before each pair, and the pair; and then with the rest. */
function forEachGap([a, aEnd, b, bEnd], pairs, visit) {
  for (const pair of pairs) {
    visit([a, pair[0], b, pair[1]], pair);
    [a, b] = [pair[0] + 1, pair[1] + 1];
  }
  visit([a, aEnd, b, bEnd], null);
}

function pairKeys(olds, news, whole) {
  const pairs = [];
  const isEmpty = ([a, aEnd, b, bEnd]) => a === aEnd || b === bEnd;
  if (isEmpty(whole) || pairByFewestEdits(olds, news, whole, pairs)) return pairs;
  forEachGap(whole, landmarks(olds, news, whole), (gap, pair) => {
    if (!isEmpty(gap)) pairByFewestEdits(olds, news, gap, pairs);
    if (pair) pairs.push(pair);
  });
  return pairs;
}

function mnemonicOf(row) {
  return row.text.split(/\s/, 1)[0].replace(/_e(32|64)$/, "");
}

/* A branch's distance changes with any edit between its ends, and that is no edit of the branch. */
function wordingOf(row) {
  const operands = row.target ? "" : row.text.replace(/^\S+|\s/g, "");
  return `${mnemonicOf(row)} ${operands}`;
}

/* Of the rows that have no partner, those with the same wording. */
function findMoves(oldRows, newRows, pairs) {
  const left = new Map();
  const moves = new Map();
  const whole = [0, oldRows.length, 0, newRows.length];
  forEachGap(whole, pairs, ([a, aEnd]) => {
    for (const row of oldRows.slice(a, aEnd)) {
      if (!left.has(wordingOf(row))) left.set(wordingOf(row), { rows: [], taken: 0 });
      left.get(wordingOf(row)).rows.push(row);
    }
  });
  forEachGap(whole, pairs, ([, , b, bEnd]) => {
    for (const row of newRows.slice(b, bEnd)) {
      const same = left.get(wordingOf(row));
      const old = same && same.rows[same.taken++];
      if (old) moves.set(row, old).set(old, row);
    }
  });
  return moves;
}

/* Rows pair off by their wording, and those left between them by their mnemonics. But after
 * registers are renamed all through, mnemonics alone do better. */
function pairRows(oldRows, newRows) {
  const whole = [0, oldRows.length, 0, newRows.length];
  const sides = [oldRows, newRows];
  const same = pairKeys(...sides.map(rows => rows.map(wordingOf)), whole);
  const moves = findMoves(oldRows, newRows, same);
  const kinds = sides.map(rows => rows.map(row => (moves.has(row) ? row : mnemonicOf(row))));
  const pairs = [];
  forEachGap(whole, same, (gap, pair) => {
    for (const each of [...pairKeys(...kinds, gap), ...(pair ? [pair] : [])]) pairs.push(each);
  });
  if (same.length > 0.8 * Math.min(oldRows.length, newRows.length)) return { pairs, moves };
  const loose = pairKeys(...sides.map(rows => rows.map(mnemonicOf)), whole);
  if (pairs.length + moves.size / 4 >= 0.9 * loose.length) return { pairs, moves };
  return { pairs: loose, moves: findMoves(oldRows, newRows, loose) };
}

/* Lines of the picture. Each has an `old` row, a new `row` or both; a `change`, which is "added",
 * "removed", "moved", "changed" or ""; and for a move, the `partner` at its other end. */
export function alignRows(oldRows, newRows) {
  const { pairs, moves } = pairRows(oldRows, newRows);
  const lines = [];
  /* Two branches go to the same place if as many pairs come before their targets. */
  const pairsBefore = new Map();
  let paired = 0;
  const add = line => {
    lines.push(line);
    for (const row of [line.old, line.row]) if (row && row.linkedFrom) pairsBefore.set(row, paired);
  };
  const alone = (row, change) =>
    moves.has(row) ? { change: "moved", partner: moves.get(row) } : { change };
  forEachGap([0, oldRows.length, 0, newRows.length], pairs, ([a, aEnd, b, bEnd], pair) => {
    for (const old of oldRows.slice(a, aEnd)) add({ old, ...alone(old, "removed") });
    for (const row of newRows.slice(b, bEnd)) add({ row, ...alone(row, "added") });
    if (!pair) return;
    add({ old: oldRows[pair[0]], row: newRows[pair[1]], change: "" });
    paired++;
  });
  for (const line of lines.filter(({ change }) => !change)) {
    const { old, row } = line;
    const goesElsewhere = pairsBefore.get(old.target) !== pairsBefore.get(row.target);
    if (goesElsewhere || wordingOf(old) !== wordingOf(row)) line.change = "changed";
  }
  return lines;
}
