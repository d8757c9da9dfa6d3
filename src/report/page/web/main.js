/* Starts the page. Each change of state is resolved into the view, and every pane draws that. */
import { Details } from "./details.js";
import { Header } from "./header.js";
import { startKeys } from "./keys.js";
import { Listing } from "./listing.js";
import { Overview } from "./overview.js";
import { drawPanes, keepFocusInSight, startPanes } from "./panes.js";
import { openingPlace } from "./places.js";
import { loadReport } from "./report.js";
import { redraw, startState } from "./state.js";
import { Tabs } from "./tabs.js";
import { Timeline } from "./timeline.js";
import { updateView } from "./view.js";

loadReport();
const sideTabs = new Tabs();
/* The listing comes after the panes that decide how much room it has. */
const allPanes = [
  new Header(),
  new Details(),
  sideTabs,
  new Timeline(),
  new Overview(),
  new Listing(),
];
startPanes();
startKeys(sideTabs);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
addEventListener("resize", redraw);
startState(state => {
  updateView(state);
  drawPanes();
  for (const pane of allPanes) pane.draw();
  keepFocusInSight();
}, openingPlace);
