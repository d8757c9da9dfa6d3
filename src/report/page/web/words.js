/* Numbers and places, as the page writes them. */

const NUMBER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export function count(number, noun) {
  const digits = NUMBER_FORMAT.format(number);
  return noun ? `${digits} ${noun}${digits === "1" ? "" : "s"}` : digits;
}

export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/* "line 12" from "12"; an address stays as it is. */
export function sayPlace(place) {
  return place.startsWith("0x") ? place : `line ${place}`;
}

/* "line 12", "0x1a40" or "line 3 of macros.inc" */
export function sayRow(row) {
  return sayPlace(row.place) + (row.file ? ` of ${baseName(row.file)}` : "");
}

/* "2 errors, 1 warning" */
export function sayFindings(findings) {
  const errors = findings.filter(finding => finding.isError).length;
  const warnings = findings.length - errors;
  return [errors && count(errors, "error"), warnings && count(warnings, "warning")]
    .filter(Boolean)
    .join(", ");
}

/* Gives each item a `key` for the URL, and returns them by key. Names last when the code is edited
 * and the page made again, as numbers would not. The second "x" is "x~2". */
export function keyByName(items, nameOf) {
  const byKey = new Map();
  const repeats = new Map();
  for (const item of items) {
    const name = nameOf(item);
    item.key = name;
    while (byKey.has(item.key)) {
      repeats.set(name, (repeats.get(name) || 1) + 1);
      item.key = `${name}~${repeats.get(name)}`;
    }
    byKey.set(item.key, item);
  }
  return byKey;
}
