/* global byId, element, colour, count, fitCanvas, index */
/* exported VirtualList, Listing, describeBound */

const ROW_HEIGHT = 20;
const MOST_LANES = 14;

/* A list that has elements only for the rows in sight, so its length costs nothing. */
class VirtualList {
  constructor(view, makeRow, choose) {
    Object.assign(this, { view, makeRow, items: [], afterDrawing() {} });
    this.sheet = view.appendChild(element("div", ""));
    view.addEventListener("scroll", () => this.draw());
    view.addEventListener("click", event => {
      const row = event.target.closest(".row");
      // Redrawing would lose text that is being selected.
      if (row && getSelection().isCollapsed) choose(this.items[row.dataset.place]);
    });
    new ResizeObserver(() => this.draw()).observe(view);
  }

  show(items) {
    this.items = items;
    this.sheet.style.height = `${items.length * ROW_HEIGHT}px`;
    this.view.scrollTop = 0;
    this.draw();
  }

  draw() {
    const first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
    const end = first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 1;
    this.sheet.replaceChildren(
      ...this.items.slice(first, end).map((item, offset) => {
        const row = this.makeRow(item);
        row.classList.add("row");
        row.dataset.place = first + offset;
        row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
        return row;
      }),
    );
    this.afterDrawing(first, end);
  }

  reveal(place) {
    const top = place * ROW_HEIGHT - this.view.scrollTop;
    if (top < 0 || top + 2 * ROW_HEIGHT > this.view.clientHeight)
      this.view.scrollTop += top - this.view.clientHeight / 3;
    this.draw();
  }
}

function describeBound(block) {
  return block.bound ? `${count(Math.max(block.critical, block.resources))} ${block.bound}` : "-";
}

/* The instructions, with block labels and findings between them and arrows beside them. */
class Listing {
  constructor(choose) {
    Object.assign(this, { links: [], places: [], chosen: -1 });
    this.list = new VirtualList(
      byId("listing"),
      item => this.makeRow(item),
      item => choose(item.row),
    );
    this.list.afterDrawing = (first, end) => this.drawArrows(first, end);
    this.list.view.addEventListener("keydown", event => {
      const next = this.chosen + { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!(next in this.places)) return;
      event.preventDefault();
      choose(next);
    });
  }

  show(shown) {
    const blocks = new Map(shown.blocks.map(block => [block.row, block]));
    const findings = new Map(shown.findings.map(found => [found.row, []]));
    shown.findings.forEach(found => findings.get(found.row).push({ row: found.row, found }));
    const items = [];
    this.places = shown.rows.map((_, row) => {
      if (blocks.has(row)) items.push({ row, block: blocks.get(row) });
      const place = items.push({ row }) - 1;
      items.push(...(findings.get(row) || []));
      return place;
    });
    this.links = shown.rows
      .flatMap(({ wait, use }, load) => [
        { from: load, to: use, pen: "to-use" },
        { from: load, to: wait, pen: "to-wait" },
      ])
      .concat(
        shown.findings.map(found => ({ from: found.producerRow, to: found.row, pen: "error" })),
      )
      .filter(link => link.from !== null && link.to >= 0);
    this.worstStall = shown.rows.reduce(
      (most, row) => Math.max(most, row.cost ? row.cost.stall : 0),
      1,
    );
    Object.assign(this, { shown, chosen: -1, critical: new Set() });
    this.list.show(items);
  }

  highlight(path) {
    this.critical = new Set(path);
    this.list.draw();
  }

  choose(row) {
    this.chosen = row;
    this.list.reveal(this.places[row]);
  }

  makeRow({ row, block, found }) {
    if (block)
      return element(
        "div",
        "label",
        element("span", "code", `${block.label}:`),
        element("small", "", describeBound(block)),
      );
    if (found) {
      const { severity, message } = found.finding;
      return element(
        "div",
        `finding ${severity}`,
        element("span", "place"),
        element(
          "span",
          "code",
          `^ ${severity}: ${message}${found.advice ? `; ${found.advice}` : ""}`,
        ),
      );
    }
    const { place, text, comment, cost } = this.shown.rows[row];
    const made = element(
      "div",
      "instruction",
      element("span", "place", place),
      element("span", "code", text, " ", element("span", "dim", comment)),
    );
    made.classList.toggle("chosen", row === this.chosen);
    made.classList.toggle("critical", this.critical.has(row));
    made.classList.toggle("idle", Boolean(this.shown.timing) && !(cost && cost.executions));
    if (cost && cost.stall) {
      // The square root keeps small stalls visible beside a cache miss.
      const shade = `rgb(var(--stall) / ${8 + 42 * Math.sqrt(cost.stall / this.worstStall)}%)`;
      made.style.backgroundImage = `linear-gradient(${shade}, ${shade})`;
      made.append(element("span", "stalled", `${count(cost.stall)} ${index.causes[cost.cause]}`));
    }
    return made;
  }

  /* The arrows of one load share a lane. Short ones get the inner lanes, and the chosen line's
   * are drawn however crowded it is. */
  layOutArrows(first, end) {
    const inSight = row => this.places[row] >= first && this.places[row] < end;
    const loads = new Map();
    for (const link of this.links.filter(each => inSight(each.from) || inSight(each.to))) {
      const load = loads.get(link.from) || { links: [], top: link.from, bottom: link.from };
      load.links.push(link);
      load.top = Math.min(load.top, link.to);
      load.bottom = Math.max(load.bottom, link.to);
      load.isChosen = load.isChosen || link.from === this.chosen || link.to === this.chosen;
      loads.set(link.from, load);
    }
    const placed = [];
    const length = load => (load.isChosen ? 0 : load.bottom - load.top);
    for (const load of [...loads.values()].sort((a, b) => length(a) - length(b))) {
      const taken = placed.filter(other => other.top <= load.bottom && load.top <= other.bottom);
      for (load.lane = 0; taken.some(other => other.lane === load.lane);) load.lane++;
      if (load.lane < MOST_LANES) placed.push(load);
    }
    return placed;
  }

  drawArrows(first, end) {
    const canvas = byId("arrows");
    const pen = fitCanvas(canvas, this.list.view.clientHeight);
    const right = canvas.clientWidth - 2;
    const height = row => (this.places[row] + 0.5) * ROW_HEIGHT - this.list.view.scrollTop;
    const loads = this.layOutArrows(first, end);
    const anyChosen = loads.some(load => load.isChosen);
    for (const load of loads.reverse()) {
      const x = right - 11 - load.lane * 6;
      pen.globalAlpha = !anyChosen || load.isChosen ? 1 : 0.5;
      for (const link of load.links) {
        const [from, to] = [height(link.from) + 3, height(link.to) - 2];
        pen.strokeStyle = pen.fillStyle = colour(link.pen);
        pen.lineWidth = load.isChosen || link.pen === "error" ? 2 : 1;
        pen.stroke(new Path2D(`M${right} ${from}H${x}V${to}H${right - 4}`));
        pen.fill(new Path2D(`M${right} ${to}l-6 -3.5v7z`));
      }
    }
  }
}
