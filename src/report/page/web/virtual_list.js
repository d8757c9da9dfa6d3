/* A list box that has elements only for the rows in sight, so that its length costs nothing. */
import { element, withAttributes } from "./dom.js";
import { adjust, go } from "./state.js";

export const ROW_HEIGHT = 20;
const SPARE_ROWS = 8;
const NEAR_ROWS = 3;
const MOST_SELECTED_ROWS = 5000;

/* The behaviour has:
 *   makeRow(item)             an element
 *   changeFor(item)           the state that choosing it leads to
 *   decorate(element, item)   optional: brings a row that is kept up to date
 *   isStop(item)              optional: whether the arrow keys stop at it
 *   afterDrawing()            optional
 *   needsEnter                the arrow keys only move, since choosing leaves the list */
export class VirtualList {
  constructor(box, behaviour) {
    Object.assign(this, { box, items: [], chosen: -1, made: new Map() });
    this.behaviour = { decorate() {}, afterDrawing() {}, isStop: () => true, ...behaviour };
    withAttributes(box, { role: "listbox", tabindex: 0 });
    this.sheet = box.appendChild(withAttributes(element("div", "sheet"), { role: "presentation" }));
    box.addEventListener("scroll", () => this.draw());
    box.addEventListener("click", event => this.click(event));
    box.addEventListener("keydown", event => this.press(event));
    new ResizeObserver(() => this.resize()).observe(box);
  }

  /* Rows are made again only if the items or the `edition` are new. */
  show(items, chosen, edition = null) {
    const isNew = items !== this.items;
    if (isNew || edition !== this.edition) {
      this.made.clear();
      this.sheet.replaceChildren();
      this.sheet.style.height = `${items.length * ROW_HEIGHT}px`;
    }
    if (isNew) this.box.scrollTop = 0;
    const hasMoved = isNew || chosen !== this.chosen;
    Object.assign(this, { items, chosen, edition });
    if (hasMoved && chosen >= 0) this.reveal(chosen);
    this.made.forEach((row, place) => this.decorate(row, place));
    this.draw();
  }

  get rowsInSight() {
    return Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT));
  }

  isInSight(place, height = this.box.clientHeight) {
    const top = place * ROW_HEIGHT - this.box.scrollTop;
    return top >= 0 && top + ROW_HEIGHT <= height;
  }

  isNearSight(place) {
    return [-NEAR_ROWS, 0, NEAR_ROWS].some(distance => this.isInSight(place + distance));
  }

  /* Scrolls a little for a row that is just out of sight. One further off comes to the upper third,
   * with as much of the way to `companion` as fits. */
  reveal(place, companion = place) {
    const room = this.rowsInSight;
    const reach = Math.max(0, room - 4);
    const other = Math.max(place - reach, Math.min(companion, place + reach));
    if (this.isInSight(place) && this.isInSight(other)) return;
    const top = this.box.scrollTop / ROW_HEIGHT;
    const [first, last] = [Math.min(place, other), Math.max(place, other)];
    if (first < top && first >= top - NEAR_ROWS) this.box.scrollTop = first * ROW_HEIGHT;
    else if (last >= top && last <= top + room + NEAR_ROWS)
      this.box.scrollTop = (last + 1) * ROW_HEIGHT - this.box.clientHeight;
    else this.box.scrollTop = (first - Math.floor((room - (last - first)) / 3)) * ROW_HEIGHT;
  }

  /* A pane that opens must not push the chosen row out of sight. */
  resize() {
    const wasInSight = !this.height || this.isInSight(this.chosen, this.height);
    this.height = this.box.clientHeight;
    if (this.chosen >= 0 && wasInSight) this.reveal(this.chosen);
    this.draw();
  }

  placeOf(node) {
    const inner = node instanceof Element ? node : node && node.parentElement;
    const row = inner && inner.closest(".row");
    return row && row.parentNode === this.sheet ? Number(row.dataset.place) : null;
  }

  /* Those in sight, and those that hold selected text, which would be lost with them. */
  wantedPlaces() {
    const places = new Set();
    const add = (first, end) => {
      for (let at = Math.max(first, 0); at < Math.min(end, this.items.length); at++) places.add(at);
    };
    const top = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    add(top - SPARE_ROWS, top + this.rowsInSight + SPARE_ROWS);
    const { anchorNode, focusNode } = getSelection();
    const ends = [anchorNode, focusNode].map(node => this.placeOf(node));
    if (!ends.includes(null)) {
      const [first, last] = ends.sort((a, b) => a - b);
      add(first, Math.min(last, first + MOST_SELECTED_ROWS));
      add(last, last + 1);
    }
    if (this.chosen >= 0) places.add(this.chosen);
    return places;
  }

  decorate(row, place) {
    row.setAttribute("aria-selected", place === this.chosen);
    this.behaviour.decorate(row, this.items[place]);
  }

  makeRow(place) {
    const row = withAttributes(this.behaviour.makeRow(this.items[place]), {
      id: `${this.box.id}-row-${place}`,
      role: "option",
      "data-place": place,
      "aria-posinset": place + 1,
      "aria-setsize": this.items.length,
    });
    row.classList.add("row");
    row.style.top = `${place * ROW_HEIGHT}px`;
    for (const inner of row.querySelectorAll("a")) inner.tabIndex = -1;
    this.decorate(row, place);
    this.made.set(place, row);
    return row;
  }

  draw() {
    if (!this.box.offsetParent) return;
    const wanted = this.wantedPlaces();
    for (const [place, row] of this.made) {
      if (wanted.has(place)) continue;
      row.remove();
      this.made.delete(place);
    }
    let next = null;
    for (const place of [...wanted].sort((a, b) => b - a))
      next = this.made.get(place) || this.sheet.insertBefore(this.makeRow(place), next);
    if (this.chosen < 0) this.box.removeAttribute("aria-activedescendant");
    else this.box.setAttribute("aria-activedescendant", this.made.get(this.chosen).id);
    this.behaviour.afterDrawing();
  }

  click(event) {
    const place = this.placeOf(event.target);
    const { isCollapsed, anchorNode } = getSelection();
    const isSelecting = !isCollapsed && this.placeOf(anchorNode) !== null;
    if (place !== null && !isSelecting) go(this.behaviour.changeFor(this.items[place]));
  }

  /* The nearest stop that far from the chosen row; or -1 if there is none that way. */
  stopAfter(distance) {
    const last = this.items.length - 1;
    const isNear = this.chosen >= 0 || Math.abs(distance) > 1;
    const from = isNear ? this.chosen : Math.ceil(this.box.scrollTop / ROW_HEIGHT) - distance;
    const aim = Math.max(0, Math.min(from + distance, last));
    for (const step of [Math.sign(distance), -Math.sign(distance)])
      for (let at = aim; at >= 0 && at <= last; at += step)
        if (this.behaviour.isStop(this.items[at])) return at;
    return -1;
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const page = this.rowsInSight - 1;
    const far = this.items.length + 1;
    const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
    const distance = { ...steps, PageDown: page, PageUp: -page, End: far, Home: -far }[event.key];
    const { changeFor, needsEnter } = this.behaviour;
    if (event.key === "Enter" && this.items.length && (needsEnter || this.chosen < 0)) {
      event.preventDefault();
      go(changeFor(this.items[Math.max(this.chosen, 0)]));
    }
    if (!distance) return;
    event.preventDefault();
    const place = this.stopAfter(distance);
    if (place < 0) return;
    if (needsEnter) this.show(this.items, place, this.edition);
    else (this.chosen < 0 ? go : adjust)(changeFor(this.items[place]));
  }
}
