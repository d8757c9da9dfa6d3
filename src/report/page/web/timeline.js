/* The timeline's pane: what it shows, its notes and legend, and zooming. */
import { byId, fill, penFor, remembered, span, swatch, titled } from "./dom.js";
import { isInLoop } from "./kernel.js";
import { lanesOf, tripsOf, wavesOf } from "./moments.js";
import { toRow } from "./places.js";
import { report } from "./report.js";
import { adjust, go } from "./state.js";
import { clockOfX, NAME_WIDTH, paintChoice, paintTimeline } from "./timeline_paint.js";
import { view } from "./view.js";
import { count, sayRow } from "./words.js";

const LEAST_CLOCKS_SHOWN = 32;
const TRIPS_ZOOMED_TO = 4;

/* The clocks of the loop's first few trips. */
function clocksOfLoop(scope, loop) {
  const moments = wavesOf(scope)[0];
  const first = moments.find(moment => moment.row === loop.row);
  let [last, trips] = [first, 0];
  for (const moment of moments.slice(first.step)) {
    if (moment.row === loop.row) trips++;
    if (trips > TRIPS_ZOOMED_TO || !isInLoop(loop, moment.row)) break;
    last = moment;
  }
  const [from, to] = [first.issue - first.stall, last.issue + last.cost.issue];
  return [from - (to - from) / 50, to + (to - from) / 50];
}

function timelineNote() {
  const { timing, loop, timeline } = view;
  if (!timeline && loop && !loop.runs) return `${loop.label} is not on the path that was timed.`;
  if (!timeline && loop) return `${loop.label} starts after the timeline ends.`;
  if (!timeline) return "";
  if (timeline === loop)
    return `${loop.label} starts after the timeline ends, so this is a run of that loop alone.`;
  const shown = count(timing.route.length);
  return timing.route.length < timing.executed
    ? `Cut short: this is the first ${shown} of each wave's ${count(timing.executed)} instructions.`
    : "";
}

function drawLegend(picture) {
  const used = picture ? picture.lanes.map(lane => lane.name) : [];
  const units = report.units.filter(unit => used.includes(unit.name) || unit.name === "issue");
  const key = (pen, name, meaning) => titled(span("key", swatch(pen), name), meaning);
  fill(
    byId("legend"),
    picture && [
      key("stall", "stalled", "The wave is held up"),
      units.map(({ name, meaning }) => key(name, name, meaning)),
      key("text", "chosen", "Each run of the chosen line"),
    ],
  );
}

export class Timeline {
  constructor() {
    this.canvas = byId("timeline");
    this.backdrop = document.createElement("canvas");
    this.pictureOf = remembered(scope => ({ ...lanesOf(scope), trips: tripsOf(scope) }));
    this.paintBackdrop = remembered((picture, loop) => {
      const pen = penFor(this.backdrop, this.sight.width, picture.height);
      const trips = picture.trips.filter(trip => !loop || trip.loop === loop);
      paintTimeline(pen, this.sight, picture, trips);
    });
    this.listen();
    byId("zoom-in").addEventListener("click", () => this.zoom(0.5));
    byId("zoom-out").addEventListener("click", () => this.zoom(2));
    byId("zoom-loop").addEventListener("click", () => adjust({ zoom: null }));
    byId("zoom-reset").addEventListener("click", () => this.reset());
    new ResizeObserver(() => this.draw()).observe(byId("timeline-bar"));
  }

  listen() {
    const on = (kind, handle) => this.canvas.addEventListener(kind, handle, { passive: false });
    on("wheel", event => {
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX);
      else this.zoom(Math.exp(event.deltaY / 400), clockOfX(this.sight, event.offsetX));
    });
    on("pointerdown", event => {
      this.canvas.setPointerCapture(event.pointerId);
      this.press = { x: event.offsetX, sight: this.sight, hasMoved: false };
    });
    on("pointermove", event => {
      const { press } = this;
      if (!event.buttons || !press) return this.describe(event);
      press.hasMoved = press.hasMoved || Math.abs(event.offsetX - press.x) > 3;
      if (press.hasMoved) this.pan(press.x - event.offsetX, press.sight);
    });
    on("click", event => {
      const { moment } = this.under(event).stretch || {};
      if (moment && !(this.press && this.press.hasMoved))
        go({ ...toRow(moment.row), at: `${moment.wave}.${moment.step}` });
    });
    on("keydown", event => {
      const act = {
        ArrowLeft: () => this.pan(-80),
        ArrowRight: () => this.pan(80),
        "+": () => this.zoom(0.5),
        "=": () => this.zoom(0.5),
        "-": () => this.zoom(2),
        0: () => this.reset(),
      }[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    });
  }

  under({ offsetX: x, offsetY: y }) {
    const lane = this.picture.lanes.find(each => y >= each.top && y < each.top + each.height);
    if (!lane || x < NAME_WIDTH) return {};
    const [clock, reach] = [clockOfX(this.sight, x), clockOfX(this.sight, x + 2)];
    const within = last => lane.stretches.find(({ from, to }) => from <= last && clock < to);
    return { lane, stretch: within(clock) || within(reach) };
  }

  describe(event) {
    const { lane, stretch } = this.under(event);
    const { moment, pen, level } = stretch || {};
    if (!stretch) this.canvas.title = "Scroll to zoom, drag to move, click for the line";
    else if (!moment) this.canvas.title = `${lane.counter} of wave 0 is ${level}`;
    else {
      const stall = pen === "stall" ? `stalls for ${count(moment.stall, "clock")} before ` : "";
      this.canvas.title = `wave ${moment.wave} ${stall}${sayRow(moment.row)}: ${moment.row.text}`;
    }
  }

  /* Keeps a stretch of clocks within the run. */
  fit(from, to) {
    const { start, end } = this.picture;
    const length = Math.min(end - start, Math.max(LEAST_CLOCKS_SHOWN, to - from));
    const left = Math.max(start, Math.min(from, end - length));
    return { from: Math.round(left), to: Math.round(left + length) };
  }

  look(left, right) {
    const { from, to } = this.fit(left, right);
    adjust({ zoom: `${from}-${to}` });
  }

  zoom(factor, pivot = (this.sight.from + this.sight.to) / 2) {
    const { from, to } = this.sight;
    const limited = Math.max(factor, LEAST_CLOCKS_SHOWN / (to - from));
    this.look(pivot - (pivot - from) * limited, pivot + (to - pivot) * limited);
  }

  pan(pixels, sight = this.sight) {
    const clocks = clockOfX(sight, pixels) - clockOfX(sight, 0);
    this.look(sight.from + clocks, sight.to + clocks);
  }

  reset() {
    adjust({ zoom: view.loop ? "all" : null });
  }

  clocksInSight() {
    const [, from, to] = /^(\d+)-(\d+)$/.exec(view.state.zoom) || [];
    if (to) return this.fit(Number(from), Number(to));
    if (view.loop && !view.state.zoom) return this.fit(...clocksOfLoop(view.timeline, view.loop));
    return this.fit(0, Infinity);
  }

  draw() {
    byId("timeline-pane").hidden = !view.timing;
    const isShown = Boolean(view.timeline) && view.isOpen.timeline;
    const note = view.timing && view.isOpen.timeline ? timelineNote() : "";
    Object.assign(byId("timeline-note"), { textContent: note, hidden: !note });
    this.canvas.hidden = byId("zoom").hidden = !isShown;
    this.picture = isShown ? this.pictureOf(view.timeline) : null;
    drawLegend(this.picture);
    const width = this.canvas.clientWidth;
    if (!isShown || width <= NAME_WIDTH) return;

    const { picture } = this;
    const { from, to } = (this.sight = { ...this.clocksInSight(), width });
    byId("zoom-loop").hidden = !view.loop;
    this.canvas.setAttribute("aria-label", `Timeline of clocks ${from} to ${to}`);
    this.canvas.style.height = `${picture.height}px`;
    this.paintBackdrop(picture, view.loop, from, to, width, view.isDark);
    const pen = penFor(this.canvas, width, picture.height);
    pen.drawImage(this.backdrop, 0, 0, width, picture.height);
    paintChoice(pen, this.sight, picture, view.row, view.moment);
  }
}
