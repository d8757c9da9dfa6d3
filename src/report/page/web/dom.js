/* Makes elements. Text from the input reaches the document only through these, as text nodes. */

export function byId(id) {
  return document.getElementById(id);
}

/* Children may be in nested arrays; those that are false, null or undefined are left out. */
function presentChildren(children) {
  return children.flat(Infinity).filter(child => child || child === 0);
}

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...presentChildren(children));
  return made;
}

export function span(className, ...children) {
  return element("span", className, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...presentChildren(children));
}

export function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export function titled(made, title) {
  return withAttributes(made, { title });
}

/* A figure over a bar, which takes a share from 0 to 1 of its width. */
export function barred(className, share, ...children) {
  const made = span(`barred ${className}`, ...children);
  made.style.setProperty("--share", `${100 * Math.min(share, 1)}%`);
  return made;
}

/* A name that loses its middle if it does not fit, since kernels often differ only at the end. */
export function cutInMiddle(className, text) {
  const [, start, end] = /^(.*?)(.{0,14})$/su.exec(text);
  return span(`cut ${className}`, span("", start), span("", end));
}

/* A square in one of the style sheet's colours. */
export function swatch(name) {
  const made = element("i", "swatch");
  made.style.background = `var(--${name})`;
  return made;
}

export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/* Clears a canvas to that size in CSS pixels, and returns a pen that draws in those. */
export function penFor(canvas, width, height) {
  canvas.width = Math.max(1, width * devicePixelRatio);
  canvas.height = Math.max(1, height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/* Wraps a function so that it runs again only when its arguments differ from the last call's.
 * This is how a pane drawn from the whole state does no more work than the change needs. */
export function remembered(work) {
  let last = null;
  let result;
  return (...inputs) => {
    if (!last || inputs.some((input, place) => input !== last[place])) result = work(...inputs);
    last = inputs;
    return result;
  };
}
