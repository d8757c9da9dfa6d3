"use strict";
/* exported index, loadFunction, byId, element, colour, count, fitCanvas */
/* The page's data, and small tools. Text from the input reaches the document only through
 * `element`, as text nodes. */

function byId(id) {
  return document.getElementById(id);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function count(number, noun) {
  const digits = number.toLocaleString("en", { maximumFractionDigits: 1 });
  return noun ? `${digits} ${noun}${number === 1 ? "" : "s"}` : digits;
}

/* Clears the canvas, and returns a pen that draws in CSS pixels. */
function fitCanvas(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

const index = JSON.parse(byId("index").textContent);

function loadTiming(timing, rows) {
  timing.costs.forEach(([executions, stall, cause, unit, issue, busy, counters], offset) => {
    rows[timing.first + offset].cost = { executions, stall, cause, unit, issue, busy, counters };
  });
  const perWave = timing.moments.length / timing.waves;
  timing.moments = timing.moments.map(([row, issue, toStart, toDone, stall], place) => ({
    row,
    issue,
    stall,
    start: issue + toStart,
    done: issue + toDone,
    wave: Math.floor(place / perWave),
    cost: rows[row].cost,
  }));
  timing.loops = timing.loops.map(([row, depth, trips, label, profile]) => ({
    row,
    depth,
    trips,
    label,
    profile,
  }));
  return timing;
}

/* Gives names to the columns that page_function.c writes. A row or block of -1 is none. */
function loadFunction(number) {
  const data = JSON.parse(byId(`function-${number}`).textContent);
  const rows = data.rows.map(([wait, use, place, text, comment]) => ({
    wait,
    use,
    place,
    text,
    comment,
    cost: null,
  }));
  const blocks = (data.blocks || []).map(
    ([row, critical, resources, above, below, label, bound]) => ({
      row,
      critical,
      resources,
      above,
      below,
      label,
      bound,
    }),
  );
  const findings = index.findings.filter(each => each.key === index.functions[number].key);
  return { number, rows, blocks, findings, timing: data.timing && loadTiming(data.timing, rows) };
}
