/* The upper part of the side. A tab has `draw()`, and a `title` if it has anything to show. */
import { byId, element, fill, withAttributes } from "./dom.js";
import { adjust } from "./state.js";
import { ClocksTab } from "./tab_clocks.js";
import { EditsTab, ResultTab } from "./tab_diff.js";
import { FindingsTab } from "./tab_findings.js";
import { BlocksTab, LoopsTab } from "./tab_loops.js";
import { NotesTab } from "./tab_notes.js";
import { StallsTab } from "./tab_stalls.js";
import { view } from "./view.js";

export class Tabs {
  constructor() {
    this.tabs = {
      result: new ResultTab(),
      edits: new EditsTab(),
      findings: new FindingsTab(),
      clocks: new ClocksTab(),
      stalls: new StallsTab(),
      loops: new LoopsTab(),
      blocks: new BlocksTab(),
      notes: new NotesTab(),
    };
    for (const name of Object.keys(this.tabs)) {
      const button = withAttributes(element("button"), {
        id: `tab-${name}`,
        role: "tab",
        "aria-controls": `panel-${name}`,
      });
      withAttributes(byId(`panel-${name}`), { role: "tabpanel", "aria-labelledby": button.id });
      button.addEventListener("click", () => adjust({ tab: name, lists: null }));
      byId("tabs").append(button);
    }
    byId("tabs").addEventListener("keydown", ({ key, altKey }) => {
      const step = !altKey && { ArrowRight: 1, ArrowLeft: -1 }[key];
      if (!step) return;
      const { offered } = this;
      adjust({
        tab: offered[(offered.indexOf(this.shown) + step + offered.length) % offered.length],
      });
      byId(`tab-${this.shown}`).focus();
    });
  }

  /* Opens the tab at that place among those offered, and gives it the keyboard. */
  open(place) {
    if (!this.offered[place]) return;
    adjust({ tab: this.offered[place], side: null, lists: null });
    byId(`panel-${this.shown}`).querySelector("[tabindex]").focus();
  }

  draw() {
    this.offered = Object.keys(this.tabs).filter(name => this.tabs[name].title);
    const isClean = view.kernel && view.state.only && !view.kernel.findings.length;
    const usual = this.offered.find(name => name !== "findings" || !isClean) || this.offered[0];
    this.shown = this.offered.includes(view.state.tab) ? view.state.tab : usual;
    byId("side").classList.toggle("has-prose", ["result", "clocks"].includes(this.shown));
    byId("lists").hidden = !this.shown;
    for (const [name, tab] of Object.entries(this.tabs)) {
      const isShown = name === this.shown;
      const button = byId(`tab-${name}`);
      fill(button, tab.title);
      button.hidden = !this.offered.includes(name);
      withAttributes(button, { "aria-selected": isShown, tabindex: isShown ? 0 : -1 });
      byId(`panel-${name}`).hidden = !isShown || !view.isOpen.lists;
    }
    if (this.shown) this.tabs[this.shown].draw();
  }
}
