/* The simulated run as a timeline: each wave's steps, and the lanes that show them. */
import { costOf } from "./kernel.js";
import { report } from "./report.js";

export const AXIS_HEIGHT = 27;
const LANE_HEIGHT = 11;
const COUNTER_HEIGHT = 15;
const GROUP_GAP = 4;

function readWave(numbers, wave, scope) {
  let [at, issue] = [0, 0];
  return scope.route.map((number, step) => {
    const row = scope.rowAt(number);
    issue += numbers[at++];
    const [start, done, stall] = [issue + numbers[at++], issue + numbers[at++], numbers[at++]];
    const reason = stall ? report.reasons[numbers[at++]] : null;
    const blocker = stall ? scope.rowAt(numbers[at++]) : null;
    const cost = costOf(scope.timing, row);
    return { wave, step, row, cost, issue, start, done, stall, reason, blocker };
  });
}

/* For each wave, its moments: one for each instruction that it ran. */
export function wavesOf(scope) {
  scope.wavesRead =
    scope.wavesRead || scope.moments.map((each, wave) => readWave(each, wave, scope));
  return scope.wavesRead;
}

/* The scope whose timeline shows a loop: the whole run's, or else its own. Null if none does. */
export function timelineOf(timing, loop) {
  if (!timing || !timing.route.length) return null;
  if (!loop || timing.route.includes(loop.row.number - timing.first)) return timing;
  return loop.route.length ? loop : null;
}

/* "2.140" is step 140 of wave 2. */
export function momentAt(scope, key) {
  const [wave, step] = key.split(".").map(Number);
  return (wavesOf(scope)[wave] || [])[step] || null;
}

/* The steps of one counter's level. */
function counterSteps(moments, counter) {
  const changes = moments
    .filter(moment => (moment.cost.counters >> counter) & 1)
    .flatMap(moment => [
      [moment.issue, 1],
      [moment.done, -1],
    ])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  let level = 0;
  return changes.slice(0, -1).map(([from, change], place) => ({
    from,
    to: changes[place + 1][0],
    level: (level += change),
    pen: "dim",
  }));
}

/* A lane has stretches, each with its clocks, the name of a colour, and a moment or a level. */
export function lanesOf(scope) {
  const waves = wavesOf(scope);
  const height = Math.max(2, Math.min(LANE_HEIGHT, Math.floor((5 * LANE_HEIGHT) / waves.length)));
  const units = new Map(report.units.map(unit => [unit, []]));
  const waveLanes = waves.map((moments, wave) => {
    const stretches = [];
    for (const moment of moments) {
      const { issue, start, stall, cost } = moment;
      const pen = cost.unit.name;
      if (stall) stretches.push({ from: issue - stall, to: issue, moment, pen: "stall" });
      stretches.push({ from: issue, to: issue + cost.issue, moment, pen });
      if (pen !== "issue")
        units.get(cost.unit).push({ from: start, to: start + cost.busy, moment, pen });
    }
    const isNamed = wave % Math.ceil(LANE_HEIGHT / height) === 0;
    return { name: isNamed ? `wave ${wave}` : "", height, stretches };
  });
  const unitLanes = [...units].map(([{ name }, stretches]) => ({
    name,
    height: LANE_HEIGHT,
    stretches,
  }));
  const counterLanes = scope.timing.counters.map((name, counter) => {
    const stretches = counterSteps(waves[0], counter);
    const most = stretches.reduce((highest, { level }) => Math.max(highest, level), 0);
    return { name: `${name} ≤${most}`, counter: name, height: COUNTER_HEIGHT, stretches, most };
  });
  let top = AXIS_HEIGHT - GROUP_GAP;
  const lanes = [waveLanes, unitLanes, counterLanes].flatMap(group => {
    top += GROUP_GAP;
    return group
      .filter(lane => lane.stretches.length)
      .map(lane => ({ ...lane, top: (top += lane.height) - lane.height }));
  });
  const ends = waves.map(moments => moments[moments.length - 1]);
  const end = Math.max(...ends.map(moment => moment.issue + Math.max(moment.cost.issue, 1)));
  const start = Math.min(...waves.map(moments => moments[0].issue));
  return { lanes, height: top, start, end };
}

/* The first wave's moments at which a trip starts, each with its loop and its number. */
export function tripsOf(scope) {
  const trips = [];
  const numbers = new Map();
  for (const moment of wavesOf(scope)[0]) {
    const { loop } = moment.cost;
    if (!loop || loop.row !== moment.row) continue;
    numbers.set(loop, ((numbers.get(loop) || 0) % loop.trips) + 1);
    trips.push({ loop, number: numbers.get(loop), clock: moment.issue - moment.stall });
  }
  return trips;
}
