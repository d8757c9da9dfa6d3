/* global byId, colour, count, fitCanvas, index */
/* exported Timeline */

const NAME_WIDTH = 72;
const AXIS_HEIGHT = 16;
const LANE_HEIGHT = 13;
const COUNTER_HEIGHT = 22;

/* The steps of one counter's level in the first wave. */
function counterSteps(moments, counter) {
  const changes = moments
    .filter(moment => moment.wave === 0 && (moment.cost.counters >> counter) & 1)
    .flatMap(moment => [
      [moment.issue, 1],
      [moment.done, -1],
    ])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  let level = 0;
  return changes
    .slice(0, -1)
    .map(([from, change], place) => ({
      from,
      to: changes[place + 1][0],
      level: (level += change),
    }));
}

/* A lane has spans, each with a time, a colour's name, and a row or a level. */
function makeLanes(timing) {
  const height = Math.max(3, Math.min(LANE_HEIGHT, Math.floor((8 * LANE_HEIGHT) / timing.waves)));
  const waves = Array.from({ length: timing.waves }, (_, wave) => ({
    name: height > 9 || wave % 4 === 0 ? `wave ${wave}` : "",
    height,
    spans: [],
  }));
  const units = index.units.map(name => ({ name, height: LANE_HEIGHT, spans: [] }));
  for (const { wave, row, issue, start, stall, cost } of timing.moments) {
    const pen = index.units[cost.unit];
    if (stall) waves[wave].spans.push({ from: issue - stall, to: issue, row, pen: "stall" });
    waves[wave].spans.push({ from: issue, to: issue + cost.issue, row, pen });
    if (pen !== "issue")
      units[cost.unit].spans.push({ from: start, to: start + cost.busy, row, pen });
  }
  const counters = timing.counters.map((name, counter) => {
    const spans = counterSteps(timing.moments, counter);
    const most = spans.reduce((highest, span) => Math.max(highest, span.level), 0);
    return { name: `${name} ≤${most}`, height: COUNTER_HEIGHT, spans, most };
  });
  let top = AXIS_HEIGHT;
  return [waves, units, counters].flatMap(group => {
    top += 5;
    return group
      .filter(lane => lane.spans.length)
      .map(lane => Object.assign(lane, { top: (top += lane.height) - lane.height }));
  });
}

/* The start of the simulated run: what each wave issues, each unit's work, and the counters. */
class Timeline {
  constructor(choose) {
    Object.assign(this, { canvas: byId("timeline"), lanes: [], chosen: -1 });
    this.canvas.addEventListener(
      "wheel",
      event => {
        event.preventDefault();
        const [pivot, factor] = [this.timeAt(event.offsetX), Math.exp(event.deltaY / 400)];
        const span = Math.min(this.end, Math.max(32, this.span * factor));
        this.look(pivot - ((pivot - this.from) * span) / this.span, span);
      },
      { passive: false },
    );
    this.canvas.addEventListener("pointerdown", event => {
      this.press = { x: event.offsetX, time: this.timeAt(event.offsetX) };
    });
    this.canvas.addEventListener("pointermove", event => {
      if (event.buttons && this.press)
        this.look(this.from + this.press.time - this.timeAt(event.offsetX), this.span);
    });
    this.canvas.addEventListener("click", event => {
      const span = this.spanAt(event.offsetX, event.offsetY);
      if (span && Math.abs(event.offsetX - this.press.x) < 4) choose(span.row);
    });
    new ResizeObserver(() => this.draw()).observe(byId("timeline-panel"));
  }

  show(timing) {
    this.lanes = timing ? makeLanes(timing) : [];
    this.end = timing
      ? timing.moments.reduce((last, each) => Math.max(last, each.issue), 0) + 16
      : 1;
    this.chosen = -1;
    this.look(0, this.end);
  }

  choose(row) {
    this.chosen = row;
    this.draw();
  }

  look(from, span) {
    this.span = span;
    this.from = Math.max(0, Math.min(from, this.end - span));
    this.draw();
  }

  get scale() {
    return (this.canvas.clientWidth - NAME_WIDTH) / this.span;
  }

  timeAt(x) {
    return this.from + (x - NAME_WIDTH) / this.scale;
  }

  spanAt(x, y) {
    const lane = this.lanes.find(each => !each.most && y >= each.top && y < each.top + each.height);
    const time = this.timeAt(x);
    return lane && lane.spans.find(span => span.from <= time + 1 / this.scale && time < span.to);
  }

  drawAxis(pen, bottom) {
    const rough = 110 / this.scale;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(1, power * [1, 2, 5, 10].find(factor => factor * power >= rough));
    pen.fillText("clocks", 0, AXIS_HEIGHT / 2);
    for (
      let time = Math.ceil(this.from / step) * step;
      time < this.from + this.span;
      time += step
    ) {
      const x = NAME_WIDTH + (time - this.from) * this.scale;
      pen.fillStyle = colour("line");
      pen.fillRect(x, 0, 1, bottom);
      pen.fillStyle = colour("dim");
      pen.fillText(count(time), x + 4, AXIS_HEIGHT / 2);
    }
  }

  drawLane(pen, lane, pens) {
    const scale = this.scale;
    for (const span of lane.spans) {
      if (span.to < this.from || span.from > this.from + this.span) continue;
      const left = Math.max(0, span.from - this.from) * scale;
      const width = (span.to - this.from) * scale - left;
      const height = (lane.height - 1) * (lane.most ? span.level / lane.most : 1);
      const isChosen = span.row === this.chosen && span.pen !== "stall";
      pen.fillStyle = isChosen ? pens.text : pens[span.pen || "dim"];
      pen.fillRect(
        NAME_WIDTH + left,
        lane.top + lane.height - 1 - height,
        width > 5 && !lane.most ? width - 1 : Math.max(width, 0.5),
        height,
      );
    }
  }

  draw() {
    if (!this.lanes.length || this.canvas.clientWidth <= NAME_WIDTH) return;
    const last = this.lanes[this.lanes.length - 1];
    const pen = fitCanvas(this.canvas, last.top + last.height);
    const pens = Object.fromEntries(
      [...index.units, "text", "dim"].map(name => [name, colour(name)]),
    );
    pens.stall = `rgb(${colour("stall")} / 22%)`;
    Object.assign(pen, {
      font: "11px system-ui, sans-serif",
      textBaseline: "middle",
      fillStyle: pens.dim,
    });
    this.drawAxis(pen, last.top + last.height);
    for (const lane of this.lanes) {
      pen.fillStyle = pens.dim;
      pen.fillText(lane.name, 0, lane.top + lane.height / 2, NAME_WIDTH - 4);
      this.drawLane(pen, lane, pens);
    }
  }
}
