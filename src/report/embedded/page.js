/* global byId, element, count, index, loadFunction */
/* global VirtualList, Listing, Timeline, describeBound */
/* Ties the panels together. */

const MOST_BARS = 6;
const MOST_NOTES = 200;
const state = { shown: null, profile: null, trace: new Set() };

function placeOf(finding) {
  return finding.line === null ? `0x${finding.address.toString(16)}` : `line ${finding.line}`;
}

function describeFinding({ finding, advice }) {
  const path = finding.path.map(
    step =>
      `${placeOf(step)} ${step.taken ? "taken" : "not taken"}` +
      (step.condition ? ` (${step.condition})` : ""),
  );
  const exposure = finding.exposure;
  return element(
    "p",
    finding.severity,
    [
      `${finding.file}, ${placeOf(finding)}: ${finding.message} [${finding.rule}]`,
      finding.producer.instruction &&
        `producer at ${placeOf(finding.producer)}: ${finding.producer.instruction}`,
      finding.wait && `at ${placeOf(finding.wait)}: ${finding.wait.note}`,
      path.length && `path: ${path.join(", ")}`,
      exposure &&
        `exposure: ${exposure.level}, ${exposure.least_clocks} of ${exposure.usual_latency} clocks`,
      finding.note,
      advice,
    ]
      .filter(Boolean)
      .join(" · "),
  );
}

function describeRow({ place, text, cost, wait, use }, block) {
  const rows = state.shown.rows;
  return element(
    "p",
    "",
    [
      `${place}: ${text}`,
      cost && `${index.units[cost.unit]}, runs ${count(cost.executions, "time")}`,
      cost &&
        cost.stall &&
        `stalls ${count(cost.stall, "clock")} in all, most for ${index.causes[cost.cause]}`,
      wait >= 0 && `waited for at ${rows[wait].place}`,
      use >= 0 && `used at ${rows[use].place}`,
      block &&
        block.bound &&
        `the trace through ${block.label} (in bold) has a critical path of ` +
          `${count(block.critical)} and a resource length of ${count(block.resources)}`,
    ]
      .filter(Boolean)
      .join(" · "),
  );
}

function traceThrough(block) {
  const trace = new Set();
  for (const side of ["above", "below"])
    for (let at = block; at; at = state.shown.blocks[at[side]]) trace.add(at);
  return trace;
}

function chooseRow(row) {
  const { rows, blocks, findings } = state.shown;
  const block = blocks.findLast(each => each.row <= row);
  state.trace = traceThrough(block);
  listing.choose(row);
  timeline.choose(row);
  blockList.draw();
  byId("detail").replaceChildren(
    ...findings.filter(found => found.row === row).map(describeFinding),
    describeRow(rows[row], block),
  );
}

function drawBars(id, bars) {
  const shown = bars
    .filter(bar => bar.share > 0)
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_BARS);
  byId(id).replaceChildren(
    ...shown.flatMap(({ name, share, pen, text }) => {
      const bar = element("i", "");
      Object.assign(bar.style, {
        width: `${100 * Math.min(share, 1)}%`,
        background: `var(--${pen})`,
      });
      return [element("span", "", name), bar, element("span", "", text)];
    }),
  );
}

function showProfile(profile, heading) {
  state.profile = profile;
  byId("clocks").textContent = heading;
  byId("sentence").textContent = profile.sentence;
  drawBars(
    "units",
    profile.busyPerMille.map((busy, unit) => ({
      name: index.units[unit],
      share: busy / 1000,
      pen: index.units[unit],
      text: `${Math.round(busy / 10)}%`,
    })),
  );
  drawBars(
    "causes",
    profile.causes.map((clocks, cause) => ({
      name: index.causes[cause],
      share: clocks / profile.clocks,
      pen: "dim",
      text: count(clocks / profile.trips),
    })),
  );
  listing.highlight(profile.path);
  loopList.draw();
}

function chooseLoop(loop) {
  const clocks = count(loop.profile.clocks / loop.profile.trips, "clock");
  showProfile(
    loop.profile,
    loop.depth
      ? `${loop.label}: ${clocks} a trip, ${count(loop.trips, "trip")} taken`
      : `${clocks} in all`,
  );
}

function showTiming(timing) {
  for (const id of ["summary", "timeline-panel", "loops-panel"]) byId(id).hidden = !timing;
  timeline.show(timing);
  if (!timing) return;
  const whole = { label: "(the whole)", row: timing.first, depth: 0, profile: timing.whole };
  loopList.show([whole, ...timing.loops]);
  chooseLoop(whole);
  byId("broken").hidden = !state.shown.findings.some(found => found.finding.severity === "error");
  byId("assumed").textContent =
    `Predicted for ${count(timing.waves, "wave")} ` +
    `(occupancy ${timing.occupancy}, ` +
    `limited by ${timing.limit}), ` +
    `with every memory access taking ${count(timing.memory, "clock")}.` +
    (timing.measured ? "" : " No measurements of this target are behind the model.");
}

function showFunction(number) {
  state.shown = loadFunction(number);
  state.trace = new Set();
  byId("function").value = number;
  document.title = `${index.functions[number].title} - waitless`;
  listing.show(state.shown);
  blockList.show(state.shown.blocks);
  showTiming(state.shown.timing);
}

function chooseFinding(found) {
  if (found.key === null) {
    byId("detail").replaceChildren(describeFinding(found));
    return;
  }
  if (!state.shown || index.functions[state.shown.number].key !== found.key)
    showFunction(found.key);
  chooseRow(found.row);
}

function showVerdict() {
  const errors = index.findings.filter(found => found.finding.severity === "error").length;
  const gaps = index.not_analysed.map(
    gap => `Not analysed: ${gap.function || gap.file}: ${gap.reason}`,
  );
  const notes = gaps.concat(index.notes);
  byId("verdict").className = errors ? "error" : index.complete ? "good" : "warning";
  byId("verdict").textContent = [
    `${count(errors, "error")}, ${count(index.findings.length - errors, "warning")} ` +
      `in ${count(index.checked, "function")}`,
    !index.complete && `${count(gaps.length)} not analysed`,
    index.unproved && `${count(index.unproved)} unproved`,
  ]
    .filter(Boolean)
    .join("; ");
  byId("findings-panel").hidden = !index.findings.length;
  byId("notes-panel").hidden = !notes.length;
  byId("notes").append(...notes.slice(0, MOST_NOTES).map(note => element("p", "warning", note)));
}

function navigationRow(className, name, figure) {
  return element("div", className, element("span", "", name), element("span", "dim", figure));
}

const listing = new Listing(chooseRow);
const timeline = new Timeline(chooseRow);
const findingList = new VirtualList(
  byId("findings"),
  ({ finding }) => navigationRow(finding.severity, finding.rule, placeOf(finding)),
  chooseFinding,
);
const blockList = new VirtualList(
  byId("blocks"),
  block =>
    navigationRow(state.trace.has(block) ? "on-trace" : "", block.label, describeBound(block)),
  block => chooseRow(block.row),
);
const loopList = new VirtualList(
  byId("loops"),
  ({ label, depth, profile }) =>
    navigationRow(
      profile === state.profile ? "chosen" : "",
      " ".repeat(Math.min(depth, 8)) + label,
      `${count(profile.clocks / profile.trips)} ${profile.bottleneck}`,
    ),
  loop => {
    chooseLoop(loop);
    chooseRow(loop.row);
  },
);

const hasSeveralFiles = index.functions.some(each => each.file !== index.functions[0].file);
index.functions.forEach(({ title, file }, number) =>
  byId("function").add(new Option(hasSeveralFiles ? `${file}: ${title}` : title, number)),
);
byId("function").addEventListener("change", event => showFunction(Number(event.target.value)));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  timeline.draw();
  listing.list.draw();
});

showVerdict();
findingList.show(index.findings);
if (index.findings.length && index.findings[0].key !== null) chooseFinding(index.findings[0]);
else if (index.functions.length) showFunction(0);
else showTiming(null);
