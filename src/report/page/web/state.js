/* The one state, which lives in the URL's fragment. Every pane is drawn from it, and changes it
 * only through go(). Its members are strings, and one that is absent has its default.
 *
 *   kernel, region, loop, line, finding   what is chosen; with no kernel, the overview
 *   old, alone                            in a diff: an old line; and to hide the old version
 *   zoom, at                              the timeline's clocks, and one wave's step on it
 *   search, cause, severity, only         what is looked for; `only` this kernel's findings
 *   tab, sort, rank                       the side's list, and the order of kernels and of stalls
 *   side, lists, details, timeline        "0" for a pane that is folded
 *   width                                 of the side, in pixels */

/* Browsers refuse a page that rewrites its URL many times a second. */
const URL_PAUSE = 150;

let currentState = {};
let drawState = null;
let urlTimer = null;

function changed(state, change) {
  return Object.fromEntries(Object.entries({ ...state, ...change }).filter(([, value]) => value));
}

export function fragmentFor(change) {
  const query = new URLSearchParams(changed(currentState, change));
  return `#${String(query).replace(/%7E/g, "~")}`;
}

function writeUrl() {
  if (fragmentFor({}) !== (location.hash || "#")) history.replaceState(null, "", fragmentFor({}));
}

function stopUrlTimer() {
  clearTimeout(urlTimer);
  urlTimer = null;
}

function writeUrlSoon() {
  if (urlTimer) return;
  writeUrl();
  urlTimer = setTimeout(() => {
    urlTimer = null;
    writeUrl();
  }, URL_PAUSE);
}

/* A jump, which Back undoes. A member that is given as null is dropped. */
export function go(change) {
  stopUrlTimer();
  writeUrl();
  if (fragmentFor(change) !== fragmentFor({})) history.pushState(null, "", fragmentFor(change));
  currentState = changed(currentState, change);
  drawState(currentState);
}

/* A small step, such as an arrow key's, which Back passes over. */
export function adjust(change) {
  currentState = changed(currentState, change);
  writeUrlSoon();
  drawState(currentState);
}

export function redraw() {
  drawState(currentState);
}

function readUrl() {
  stopUrlTimer();
  currentState = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/* `opening` gives the state for a URL that has none. */
export function startState(draw, opening) {
  drawState = draw;
  addEventListener("popstate", () => {
    readUrl();
    redraw();
  });
  /* After Back from another page, the browser puts old values in the menus. */
  addEventListener("pageshow", event => event.persisted && redraw());
  readUrl();
  if (location.hash) redraw();
  else adjust(opening());
}
