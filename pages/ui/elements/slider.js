// A slider that reports while it is dragged, with a box for typing its value.
const PATIENCE = 600;
const sliders = new WeakMap();
const running = () => document.querySelector('[data-test-script-state="running"]');

function create(parent) {
  const node = parent.appendChild(document.createElement("div"));
  node.className = "unseen-slider";
  node.innerHTML = '<span></span><input type="number" step="any"><input type="range">';
  const [label, box, range] = node.children;
  const slider = { node, label, box, range, sent: 0, sentAt: 0 };
  const dragged = () => slider.data.steps?.[range.value] ?? Number(range.value);

  slider.paint = (value) => {
    box.value = range.ariaValueText = Number(value.toPrecision(10));
    range.style.setProperty("--filled", `${(100 * (range.value - range.min)) / (range.max - range.min)}%`);
  };
  const send = (value, dragging) => {
    clearTimeout(slider.timer);
    slider.timer = null;
    slider.sent = Math.max(slider.sent, slider.data.answered) + 1;
    slider.sentAt = performance.now();
    slider.report("move", { value, dragging, number: slider.sent });
  };
  // A new value would interrupt the run that is drawing the last one, so it waits its turn.
  const sendWhenIdle = () => {
    const busy = slider.data.answered < slider.sent || running();
    if (busy && performance.now() - slider.sentAt < PATIENCE) slider.timer = setTimeout(sendWhenIdle, 10);
    else send(dragged(), true);
  };
  range.oninput = () => {
    slider.paint(dragged());
    slider.timer ??= setTimeout(sendWhenIdle, 0);
  };
  range.onchange = () => send(dragged(), false);
  box.onchange = () => {
    if (Number.isFinite(box.valueAsNumber)) send(box.valueAsNumber, false);
    else slider.paint(slider.data.value);
  };
  return slider;
}

export default function ({ parentElement, data, setStateValue }) {
  if (!sliders.has(parentElement)) sliders.set(parentElement, create(parentElement));
  const slider = sliders.get(parentElement);
  const { label, box, range } = slider;
  Object.assign(slider, { data, report: setStateValue });
  label.textContent = label.title = range.ariaLabel = data.label;
  box.ariaLabel = `${data.label}, typed`;
  // An answer to an earlier move must not pull the slider back.
  if (data.answered >= slider.sent && !slider.timer && !range.matches(":active")) {
    const { steps, low, high, step, value } = data;
    const scale = steps ? { min: 0, max: steps.length - 1, step: 1 } : { min: low, max: high, step };
    Object.assign(range, scale, { value: steps ? steps.indexOf(value) : value });
    slider.paint(value);
  }
  return () => {
    clearTimeout(slider.timer);
    slider.node.remove();
    sliders.delete(parentElement);
  };
}
