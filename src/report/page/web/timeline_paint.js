/* Paints a timeline. A `sight` has the clocks shown, `from` and `to`, and the canvas's `width`. */
import { colour } from "./dom.js";
import { AXIS_HEIGHT } from "./moments.js";
import { count } from "./words.js";

export const NAME_WIDTH = 78;

export function xOfClock({ from, to, width }, clock) {
  return NAME_WIDTH + ((clock - from) * (width - NAME_WIDTH)) / (to - from);
}

export function clockOfX({ from, to, width }, x) {
  return from + ((x - NAME_WIDTH) * (to - from)) / (width - NAME_WIDTH);
}

function paintAxis(pen, sight) {
  const rough = clockOfX(sight, 110) - clockOfX(sight, 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, power * [1, 2, 5, 10].find(factor => factor * power >= rough));
  pen.fillStyle = colour("dim");
  pen.fillText("clocks", 0, 7);
  for (let clock = Math.ceil(sight.from / step) * step; clock < sight.to; clock += step) {
    pen.fillRect(xOfClock(sight, clock), 2, 1, 10);
    pen.fillText(count(clock), xOfClock(sight, clock) + 4, 7);
  }
}

/* A line where each trip starts, and its number where there is room. */
function paintTrips(pen, sight, trips, height) {
  pen.fillStyle = colour("link");
  if (trips.length) pen.fillText("trips", 0, 19);
  let [lineEnd, textEnd, named] = [0, 0, null];
  for (const { loop, number, clock } of trips) {
    const x = Math.round(xOfClock(sight, clock));
    if (x < Math.max(NAME_WIDTH, lineEnd) || x > sight.width) continue;
    pen.globalAlpha = 0.4;
    const top = x < textEnd ? AXIS_HEIGHT - 3 : 14;
    pen.fillRect(x, top, 1, (x > lineEnd + 16 ? height : AXIS_HEIGHT) - top);
    pen.globalAlpha = 1;
    lineEnd = x + 4;
    if (x < textEnd) continue;
    const text = loop === named ? String(number) : `${loop.label} ${number}`;
    pen.fillText(text, x + 3, 19);
    [named, textEnd] = [loop, x + pen.measureText(text).width + 8];
  }
}

function boxOf(sight, lane, stretch) {
  const left = Math.max(NAME_WIDTH, xOfClock(sight, stretch.from));
  const width = xOfClock(sight, stretch.to) - left;
  const height = (lane.height - 1) * (lane.most ? stretch.level / lane.most : 1);
  const drawn = width > 5 && !lane.most ? width - 1 : Math.max(width, 0.6);
  return [left, lane.top + lane.height - 1 - height, drawn, height];
}

function paintLane(pen, sight, lane) {
  /* Many stretches may share a pixel, which each colour needs to paint only once. */
  const paths = new Map();
  for (const stretch of lane.stretches) {
    if (stretch.to < sight.from || stretch.from > sight.to) continue;
    if (!paths.has(stretch.pen)) paths.set(stretch.pen, { boxes: [], left: -1, right: -1 });
    const path = paths.get(stretch.pen);
    const box = boxOf(sight, lane, stretch);
    if (!lane.most && box[0] >= path.left && box[0] + box[2] < path.right + 0.4) continue;
    path.boxes.push(box);
    Object.assign(path, { left: box[0], right: box[0] + box[2] });
  }
  for (const [name, { boxes }] of [...paths].sort(([a]) => (a === "stall" ? -1 : 0))) {
    pen.fillStyle = colour(name);
    for (const box of boxes) pen.fillRect(...box);
  }
  pen.fillStyle = colour("dim");
  pen.fillText(lane.name, 0, lane.top + Math.max(lane.height / 2, 4), NAME_WIDTH - 4);
}

export function paintTimeline(pen, sight, { lanes, height }, trips) {
  Object.assign(pen, { font: "10px system-ui, sans-serif", textBaseline: "middle" });
  paintAxis(pen, sight);
  for (const lane of lanes) paintLane(pen, sight, lane);
  paintTrips(pen, sight, trips, height);
}

/* Every run of the chosen line, and a frame round the chosen moment. */
export function paintChoice(pen, sight, { lanes }, row, chosen) {
  pen.fillStyle = pen.strokeStyle = colour("text");
  for (const lane of lanes.filter(each => !each.most)) {
    for (const stretch of lane.stretches) {
      if (stretch.moment.row !== row || stretch.to < sight.from) continue;
      const [left, top, width, height] = boxOf(sight, lane, stretch);
      if (stretch.pen !== "stall") pen.fillRect(left, top, Math.max(width, 1), height);
      else if (stretch.moment === chosen) pen.strokeRect(left, top, width, height);
    }
  }
}
