// Draws a Plotly figure into a node that outlives each rerun.
const OPTIONS = { displayModeBar: false, showTips: false, scrollZoom: false };
const OUT_OF_SIGHT_DELAY = 1000;
const IN_SIGHT = 0.25;
const NARROW = 420;
const charts = new WeakMap();

function loadPlotly(address) {
  window.unseenPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      delete window.unseenPlotly;
      reject();
    };
    document.head.append(script);
  });
  return window.unseenPlotly;
}

function themed(node) {
  const style = getComputedStyle(node);
  const token = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const axis = { gridcolor: "rgba(128,128,128,0.18)", zerolinecolor: "rgba(128,128,128,0.7)" };
  return {
    font: { family: token("font"), color: token("text-color"), size: 13 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    xaxis: { ...axis, showgrid: false },
    yaxis: axis,
  };
}

function create(parent) {
  const node = parent.appendChild(document.createElement("div"));
  node.className = "unseen-chart";
  node.role = "img";
  const chart = { node, visible: true };
  chart.draw = async () => {
    const Plotly = await loadPlotly(chart.data.plotly);
    const [theme, width] = [themed(node), node.clientWidth];
    const figure = chart.previewed ?? chart.data.figure;
    const state = JSON.stringify([theme.font, width]) + figure;
    if (!width || state === chart.drawn) return;
    chart.drawn = state;
    const { data, layout } = JSON.parse(figure);
    if (width < NARROW) theme.font.size = 11;
    Plotly.react(node, data, { ...layout, width, template: { layout: theme } }, OPTIONS);
  };
  chart.preview = previewer(chart);
  node.preview = chart.preview.request;
  const looked = (changes) => {
    chart.visible = changes.at(-1).intersectionRatio >= IN_SIGHT;
    if (chart.visible) chart.draw();
  };
  chart.observers = [
    new ResizeObserver(chart.draw),
    new IntersectionObserver(looked, { threshold: IN_SIGHT }),
  ];
  chart.observers.forEach((observer) => observer.observe(node));
  return chart;
}

export default function ({ parentElement, data }) {
  if (!charts.has(parentElement)) charts.set(parentElement, create(parentElement));
  const chart = charts.get(parentElement);
  chart.data = data;
  chart.preview.clearIfOvertaken();
  chart.node.ariaLabel = data.description;
  chart.node.style.height = `${data.height}px`;
  // A chart that is out of sight waits until the slider rests.
  clearTimeout(chart.timer);
  if (chart.visible) chart.draw();
  else chart.timer = setTimeout(chart.draw, OUT_OF_SIGHT_DELAY);
  return () => {
    clearTimeout(chart.timer);
    chart.preview.clear();
    chart.observers.forEach((observer) => observer.disconnect());
    window.Plotly?.purge(chart.node);
    chart.node.remove();
    charts.delete(parentElement);
  };
}
