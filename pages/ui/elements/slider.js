// A slider that reports while it is dragged, with a box for typing its value.
const [AT_REST, PATIENCE, LOST_AFTER] = [300, 600, 2000];
const sliders = new WeakMap();
const running = () => document.querySelector('[data-test-script-state="running"]');
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

// They are painted before the rerun starts, since that keeps the browser busy. Gives the offer that
// was taken up, if any was.
async function previews() {
  const shown = [];
  for (const chart of document.querySelectorAll(".unseen-chart")) shown.push(await chart.preview());
  if (shown.some(Boolean)) await painted();
  return shown.find(Boolean);
}

function create(parent) {
  const node = parent.appendChild(document.createElement("div"));
  node.className = "unseen-slider";
  node.innerHTML = '<span></span><input type="number" step="any"><input type="range">';
  const [label, box, range] = node.children;
  const slider = { node, label, box, range, sent: 0, sentAt: 0 };
  node.move = { number: 0 };
  node.unanswered = () => slider.data.answered < node.move.number;
  const dragged = () => slider.data.steps?.[range.value] ?? Number(range.value);

  slider.paint = (value) => {
    box.value = range.ariaValueText = Number(value.toPrecision(10));
    range.style.setProperty("--filled", `${(100 * (range.value - range.min)) / (range.max - range.min)}%`);
  };
  const send = () => {
    if (slider.sent >= node.move.number) return;
    clearTimeout(slider.timer);
    Object.assign(slider, { sent: node.move.number, sentAt: performance.now() });
    slider.report("move", node.move);
    slider.timer = setTimeout(resendIfLost, LOST_AFTER);
  };
  // Streamlit drops what is reported while the connection is down.
  const resendIfLost = () => {
    if (!node.unanswered()) return;
    if (running()) return (slider.timer = setTimeout(resendIfLost, LOST_AFTER));
    record(node.move.value, node.move.dragging);
    send();
  };
  // A new value would interrupt the run that is drawing the last one, so it waits its turn.
  const sendWhenIdle = () => {
    if (slider.sent >= node.move.number) return;
    clearTimeout(slider.timer);
    const busy = slider.data.answered < slider.sent || running();
    const patient = node.move.dragging && performance.now() - slider.sentAt < PATIENCE;
    if (busy && patient) slider.timer = setTimeout(sendWhenIdle, 10);
    else send();
  };
  const record = (value, dragging) => {
    const number = Math.max(node.move.number, slider.data.answered) + 1;
    node.move = { key: slider.data.key, value, dragging, number };
  };
  const moved = async (dragging) => {
    slider.paint(dragged());
    record(dragged(), dragging);
    const offer = await previews();
    if (!(offer?.slow && node.move.dragging)) return sendWhenIdle();
    // A slow fit would only hold the previews up, and then be thrown away.
    clearTimeout(slider.timer);
    slider.timer = setTimeout(sendWhenIdle, AT_REST);
  };
  range.oninput = () => moved(true);
  range.onchange = () => moved(false);
  // A drag that ends where it began is no change.
  range.onpointerup = range.onpointercancel = () => node.move.dragging && moved(false);
  // Whatever the visitor does next must come after the move.
  range.onblur = send;
  box.oninput = () => box.setCustomValidity("");
  box.onchange = () => {
    if (!Number.isFinite(box.valueAsNumber)) return slider.paint(slider.data.value);
    if (slider.data.whole && !Number.isInteger(box.valueAsNumber)) {
      box.setCustomValidity(`This takes a whole number, not ${box.value}.`);
      box.reportValidity();
      return slider.paint(slider.data.value);
    }
    record(box.valueAsNumber, false);
    send();
  };
  return slider;
}

export default function ({ parentElement, data, setStateValue }) {
  if (!sliders.has(parentElement)) sliders.set(parentElement, create(parentElement));
  const slider = sliders.get(parentElement);
  const { node, label, box, range } = slider;
  Object.assign(slider, { data, report: setStateValue });
  label.textContent = label.title = range.ariaLabel = data.label;
  box.ariaLabel = `${data.label}, typed`;
  // An answer to an earlier move must not pull the slider back.
  if (!node.unanswered() && !range.matches(":active")) {
    const { steps, low, high, step, value } = data;
    const scale = steps ? { min: 0, max: steps.length - 1, step: 1 } : { min: low, max: high, step };
    Object.assign(range, scale, { value: steps ? steps.indexOf(value) : value });
    slider.paint(value);
  }
  return () => {
    clearTimeout(slider.timer);
    node.remove();
    sliders.delete(parentElement);
  };
}
