// Draws the page from the URL, and again whenever the URL changes.
"use strict";

const VIEWS = new Map([
  ["overview", overview],
  ["cases", caseList],
  ["regressions", regressions],
]);

const devices = loaded["data/index.js"];
const form = document.querySelector("form");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

// `none` names the empty choice, if there is one. A choice from the URL stays visible.
function fillSelect(name, values, chosen = "", none = undefined) {
  const offered = new Set([...(none ? [""] : []), ...values, chosen]);
  const options = [...offered].map((value) => new Option(value || none, value));
  form.elements[name].replaceChildren(...options);
  form.elements[name].value = chosen;
}

function drawControls(state, device, view, cases) {
  const dark = state.theme ? state.theme === "dark" : prefersDark.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  fillSelect("device", distinct(devices, "name"), device.name);
  fillSelect("op", distinct(device.cases, "op"), state.op, "all");
  fillSelect("dtype", distinct(device.cases, "dtype"), state.dtype, "all");
  fillSelect("theme", ["light", "dark"], state.theme, "system");

  const slower = cases.filter((each) => each.regression || each.error).length;
  const tabs = [...VIEWS.keys()].map((name) => {
    const tab = link({ view: name }, name === "regressions" ? `${name} (${slower})` : name);
    if (name === view) tab.ariaCurrent = "page";
    return tab;
  });
  document.querySelector("nav").replaceChildren(...tabs);
}

function newestRun({ runs }) {
  const run = runs.at(-1);
  const facts = `Run ${runs.length}, ${run.started.slice(0, 10)}, copying at ${run.copy.toFixed(0)} GB/s: `;
  return element("p", {}, facts, commit(run));
}

async function draw() {
  const state = readState();
  const device = devices.find(({ name }) => name === state.device) ?? devices[0];
  const view = VIEWS.has(state.view) ? state.view : "overview";
  const passes = (each) => ["op", "dtype"].every((key) => !state[key] || each[key] === state[key]);
  const cases = device.cases.filter(passes);
  drawControls(state, device, view, cases);

  const main = document.querySelector("main");
  main.querySelectorAll(".js-plotly-plot").forEach((chart) => Plotly.purge(chart));
  main.replaceChildren(newestRun(device));
  const chosen = device.cases.find((each) => each.name === state.case && !each.error);
  if (chosen) {
    await showTrend(main, device, chosen).catch((error) => main.append(note(error.message)));
  } else if (state.case || cases.length === 0) {
    main.append(note("The newest run on this device has no such case."));
  } else {
    main.append(...VIEWS.get(view)(device, cases));
  }
  performance.mark("drawn");
}

form.addEventListener("change", ({ target: { name, value } }) => {
  const keepsCase = name === "theme" || name === "device";
  location.hash = addressWith({ [name]: value, case: keepsCase ? readState().case : "" });
});
addEventListener("hashchange", draw);
prefersDark.addEventListener("change", draw);
draw();
