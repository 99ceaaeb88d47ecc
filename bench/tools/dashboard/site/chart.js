// One case across runs: its medians, its levels with their noise band, and the steps between them.
// Plotly gives meaning to tags in its labels, so it is given only numbers and fixed words.
"use strict";

const BAND_DEVIATIONS = 2;

const stepsOf = ({ levels, runs }) =>
  levels.slice(1).map((level, index) => ({
    run: runs[level.start],
    value: level.value,
    change: level.value / levels[index].value - 1,
  }));

function traces(points, colour) {
  const x = points.runs.map((run) => run + 1);
  const edges = points.levels.flatMap(({ start, end }) => [x[start] - 0.5, x[end - 1] + 0.5]);
  const level = (factor, style) => ({
    x: edges,
    y: points.levels.flatMap(({ value }) => [value * factor, value * factor]),
    mode: "lines",
    hoverinfo: "skip",
    line: { width: 0 },
    ...style,
  });
  const band = 1 + BAND_DEVIATIONS * points.noise;
  const steps = stepsOf(points);
  return [
    level(1 / band, { name: "band's foot" }),
    level(band, { name: "noise band", fill: "tonexty", fillcolor: colour("band") }),
    level(1, { name: "level", line: { width: 1, color: colour("muted") } }),
    {
      name: "runs",
      x,
      y: points.values,
      mode: "markers",
      marker: { size: x.length > 100 ? 3 : 7, color: colour("accent") },
      hovertemplate: "%{y}<extra></extra>",
    },
    {
      name: "steps",
      x: steps.map(({ run }) => run + 1),
      y: steps.map(({ value }) => value),
      text: steps.map(({ change }) => percent(change)),
      mode: "markers+text",
      textposition: "middle left",
      cliponaxis: false,
      hoverinfo: "skip",
      marker: {
        size: 12,
        symbol: steps.map(({ change }) => (change > 0 ? "triangle-up" : "triangle-down")),
        color: steps.map(({ change }) => colour(change > 0 ? "bad" : "good")),
      },
    },
  ];
}

// `onRun` is told the index of the run under the pointer.
async function drawChart(node, points, unit, onRun) {
  const style = getComputedStyle(node);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const axis = (text, more) => ({
    title: { text },
    gridcolor: colour("line"),
    zeroline: false,
    ...more,
  });
  // A margin of 10% at least, so that noise does not look like news.
  const range = [0.9 * Math.min(...points.values), 1.1 * Math.max(...points.values)];
  const layout = {
    xaxis: axis("run", points.runs.length < 12 ? { dtick: 1 } : {}),
    yaxis: axis(unit, { range }),
    font: { family: style.fontFamily, color: colour("text") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { l: 55, r: 15, t: 15, b: 45 },
    showlegend: false,
    hovermode: "x",
  };
  const config = { displayModeBar: false, responsive: true };
  await Plotly.newPlot(node, traces(points, colour), layout, config);
  for (const event of ["plotly_hover", "plotly_click"]) {
    node.on(event, ({ points: [point] }) => onRun(point.x - 1));
  }
}
