// Fetches the answer to a slider's move, and shows it until the rerun has caught up.
const PATIENCE = 500;
const previews = new WeakMap();
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

function create(parent) {
  const node = parent.appendChild(document.createElement("p"));
  node.className = "unseen-preview";
  const preview = { node, moves: {}, shown: {}, queue: Promise.resolve() };
  preview.ahead = (moves) =>
    Object.entries(moves).filter(([key, move]) => move.number > preview.data.answered[key]);
  preview.show = (answer) => {
    node.innerHTML = answer?.sentence ?? "";
    return document.querySelector(".unseen-chart")?.preview(answer?.figure);
  };

  const refresh = async () => {
    const ahead = preview.ahead(preview.moves);
    const moves = Object.fromEntries(ahead.map(([key, move]) => [key, move.value]));
    const body = JSON.stringify({ token: preview.data.token, moves });
    if (!ahead.length || body === preview.asked) return;
    preview.asked = body;
    const signal = AbortSignal.timeout(PATIENCE);
    const response = await fetch(preview.data.address, { method: "POST", body, signal });
    const answer = response.status === 200 && (await response.json());
    if (!answer || !node.isConnected || !preview.ahead(Object.fromEntries(ahead)).length) return;
    preview.shown = Object.fromEntries(ahead);
    await preview.show(answer);
    await painted();
  };
  // One request at a time. If it fails, the rerun still brings the answer.
  window.unseenPreview = (key, move) => {
    preview.moves[key] = move;
    return (preview.queue = preview.queue.then(refresh).catch(() => {}));
  };
  return preview;
}

export default function ({ parentElement, data }) {
  if (!previews.has(parentElement)) previews.set(parentElement, create(parentElement));
  const preview = previews.get(parentElement);
  preview.data = data;
  // A slider that has left the page starts its count again when it returns.
  preview.moves = Object.fromEntries(preview.ahead(preview.moves));
  if (!preview.ahead(preview.shown).length) {
    Object.assign(preview, { shown: {}, asked: null });
    preview.show(null);
  }
  return () => {
    delete window.unseenPreview;
    preview.show(null);
    preview.node.remove();
    previews.delete(parentElement);
  };
}
