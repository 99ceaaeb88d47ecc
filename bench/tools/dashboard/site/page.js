// What every view shares: the state in the URL, safe elements, and scripts loaded on demand.
"use strict";

// Each data script stores its value here, under its own path.
const loaded = {};

const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// The address of the present state with these changes. An empty value removes its key.
function addressWith(changes) {
  const entries = Object.entries({ ...readState(), case: "", ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
}

// Strings become text nodes. Nothing from a record is ever parsed as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== undefined));
  return node;
}

const link = (changes, ...children) => element("a", { href: addressWith(changes) }, ...children);

const note = (...children) => element("p", { className: "note" }, ...children);

const scripts = new Map();

function loadScript(src) {
  if (!scripts.has(src)) {
    const arrival = new Promise((onload, reject) => {
      const onerror = () => reject(new Error(`${src} could not be loaded.`));
      document.head.append(element("script", { src, onload, onerror }));
    });
    scripts.set(src, arrival);
  }
  return scripts.get(src);
}

const distinct = (items, key) => [...new Set(items.map((item) => item[key]))];

const percent = (change) => `${change > 0 ? "+" : ""}${(100 * change).toFixed(1)}%`;

const commit = (run) => [element("code", {}, run.revision), ` ${run.subject}`];
