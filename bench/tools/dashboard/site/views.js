// Each view is a function from a device and its filtered cases to the page's elements.
"use strict";

// A cell takes the colour of the first grade whose share of the floor it reaches.
const GRADES = [0.85, 0.7, 0.5, 0.25, 0];

const gradeOf = (share) => `grade-${GRADES.findIndex((least) => share >= least)}`;

const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

const scrolling = (...children) => element("div", { className: "scrolling" }, ...children);

function table(className, head, rows) {
  const titles = head.map((title) => element("th", { scope: "col" }, title));
  const body = rows.map((cells) => element("tr", {}, cells));
  const parts = [element("thead", {}, element("tr", {}, titles)), element("tbody", {}, body)];
  return scrolling(element("table", { className }, parts));
}

const cell = (...children) => element("td", {}, ...children);

const rowTitle = (...children) => element("th", { scope: "row" }, ...children);

function overviewCell(cases) {
  if (cases.length === 0) return cell();
  const large = cases.filter((each) => !each.error && !each.launch_bound);
  const speedUps = large.map((each) => each.speed_up).filter(Boolean);
  const share = 1 / geometricMean(large.map((each) => each.floors));
  const failed = cases.some((each) => each.error);
  const figure = failed ? "failed" : large.length ? `${(100 * share).toFixed(0)}%` : "small";
  const content = link(
    { view: "cases", op: cases[0].op, dtype: cases[0].dtype },
    element("b", {}, figure, cases.some((each) => each.regression) ? " ▼" : ""),
    element("small", {}, speedUps.length ? `${geometricMean(speedUps).toFixed(1)}×` : ""),
  );
  return element("td", { className: failed ? "grade-4" : gradeOf(share) }, content);
}

function overview(device, cases) {
  const sameDtype = (dtype) => cases.filter((each) => each.dtype === dtype);
  const opsWith = (dtype) => distinct(sameDtype(dtype), "op").length;
  const dtypes = distinct(cases, "dtype").sort((a, b) => opsWith(b) - opsWith(a));
  const rows = distinct(cases, "op").map((op) => [
    rowTitle(link({ view: "cases", op }, op)),
    ...dtypes.map((dtype) => overviewCell(sameDtype(dtype).filter((each) => each.op === op))),
  ]);
  const legend = GRADES.map((least) => {
    const label = least ? `${100 * least}% and up` : "less";
    return element("span", { className: `key ${gradeOf(least)}` }, label);
  });
  return [
    note(
      "Share of the floor: the time of a plain copy of the same bytes over the op's, as the ",
      "geometric mean of its large cases. Below it, the speed-up over the best peer, where peers ",
      "have been timed. ▼ marks a regression.",
    ),
    table("overview", ["", ...dtypes.map((dtype) => dtype.replace("_", "\n→"))], rows),
    element("p", {}, legend),
  ];
}

function goalText({ goal }) {
  if (!goal) return "";
  const bound = `${goal.ratio.toFixed(2)}${goal.versus ? "× its pair" : ""}`;
  return `${bound}, ${goal.met ? "met" : "missed"}`;
}

function caseCells(each) {
  if (each.error) {
    const cause = element("td", { className: "bad", colSpan: 5 }, `failed: ${each.error}`);
    return [rowTitle(each.name), cause];
  }
  return [
    rowTitle(link({ case: each.name }, each.name)),
    cell(each.time_us.toFixed(each.time_us < 10 ? 2 : 1)),
    cell(each.launch_bound ? "" : each.floors.toFixed(2)),
    element("td", { className: each.goal?.met === false ? "bad" : "" }, goalText(each)),
    cell(each.peer ? `${each.speed_up.toFixed(2)}× ${each.peer}` : ""),
    element("td", { className: "bad" }, each.regression ? percent(each.regression.change) : ""),
  ];
}

function caseList(device, cases) {
  const head = ["case", "µs", "floors", "goal", "over the best peer", "regression"];
  return [note("The newest run. A name leads to its trend."), table("", head, cases.map(caseCells))];
}

function regressions(device, cases) {
  const change = (each) => each.regression?.change ?? Number.MAX_VALUE;
  const bad = cases.filter((each) => each.regression || each.error);
  if (bad.length === 0) return [note("No case is slower than it has been.")];
  const cells = (each) => {
    if (each.error) return caseCells(each);
    return [
      rowTitle(link({ case: each.name }, each.name)),
      element("td", { className: "bad" }, percent(each.regression.change)),
      element("td", { className: "words" }, commit(device.runs[each.regression.run])),
    ];
  };
  const rows = bad.sort((a, b) => change(b) - change(a)).map(cells);
  return [
    note("Cases that fail, or whose present level is above the best that they have held."),
    table("", ["case", "slower by", "largest step at"], rows),
  ];
}

// Fills `main` itself, since a chart can be drawn only once it is in the page.
async function showTrend(main, device, each) {
  const chart = element("div", { className: "chart" });
  const caption = note("Each dot is a run; the band is the noise. Point at one for its commit.");
  main.append(element("h2", {}, each.name), chart, caption);
  await Promise.all([loadScript("plotly.min.js"), loadScript(each.file)]);
  if (!chart.isConnected) return;
  const points = new Map(loaded[each.file]).get(each.name);
  const rows = stepsOf(points).map(({ run, change }) => [
    rowTitle(`${run + 1}`),
    element("td", { className: change > 0 ? "bad" : "good" }, percent(change)),
    element("td", { className: "words" }, commit(device.runs[run])),
  ]);
  const steps = table("steps", ["run", "step", "commit"], rows.reverse());
  main.append(rows.length ? steps : note("No step has been detected."));
  await drawChart(chart, points, each.launch_bound ? "µs" : "floors", (run) =>
    caption.replaceChildren(`Run ${run + 1}: `, ...commit(device.runs[run])),
  );
}
