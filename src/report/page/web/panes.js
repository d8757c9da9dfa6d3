/* Which panes are shown, their folding, and where the keyboard goes when its pane is gone. */
import { byId } from "./dom.js";
import { adjust } from "./state.js";
import { view } from "./view.js";

export function toggleFold(pane) {
  const opened = pane === "timeline" ? "1" : null;
  adjust({ [pane]: view.isOpen[pane] ? "0" : opened });
}

export function startPanes() {
  for (const button of document.querySelectorAll("[data-folds]"))
    button.addEventListener("click", () => toggleFold(button.dataset.folds));
  /* A menu that kept the keyboard after a click would take the page's keys as choices. */
  let usedPointer = false;
  addEventListener("pointerdown", () => (usedPointer = true));
  addEventListener("keydown", () => (usedPointer = false));
  addEventListener(
    "change",
    ({ target }) => usedPointer && target.matches("select") && focusMain(),
  );
  const splitter = byId("splitter");
  splitter.addEventListener("pointerdown", event => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (splitter.hasPointerCapture(pointerId))
      adjust({ width: String(Math.round(innerWidth - clientX)) });
  });
  splitter.addEventListener("dblclick", () => adjust({ width: null }));
}

export function drawPanes() {
  const { kernel, listing, isOpen } = view;
  byId("overview").hidden = Boolean(kernel);
  byId("listing-pane").hidden = !listing;
  byId("no-listing").hidden = !kernel || Boolean(listing);
  byId("no-listing").textContent = (kernel && kernel.remark) || "no listing: it was not added";
  byId("side").hidden = !isOpen.side;
  const width = Number(view.state.width);
  byId("side").style.setProperty("--width", width ? `${width}px` : "");
  byId("side").classList.toggle("details-folded", !isOpen.details);
  for (const button of document.querySelectorAll("[data-folds]"))
    button.setAttribute("aria-expanded", isOpen[button.dataset.folds]);
}

export function focusMain() {
  const main = byId(view.listing ? "listing" : view.kernel ? "no-listing" : "kernels");
  main.focus({ preventScroll: true });
  return main;
}

export function keepFocusInSight() {
  if (!document.activeElement.offsetParent && !byId("help").open) focusMain();
}
