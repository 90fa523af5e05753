// Part of chart.js: fetches what a slider's move does to a chart and its sentence, and shows that
// until the rerun has caught up.
const PATIENCE = 500;

function previewer(chart) {
  const sentence = Object.assign(document.createElement("p"), { className: "unseen-preview" });
  let [queue, asked, shown] = [Promise.resolve(), null, []];
  const ahead = (moves) => moves.filter((move) => move.number > chart.data.offer?.answered[move.key]);

  const refresh = async () => {
    const moves = ahead([...document.querySelectorAll(".unseen-slider")].map((node) => node.move));
    if (!moves.length || !chart.visible) return;
    const { part } = chart.data.offer;
    const values = Object.fromEntries(moves.map((move) => [move.key, move.value]));
    const body = JSON.stringify({ part, moves: values });
    if (body === asked) return;
    asked = body;
    const signal = AbortSignal.timeout(PATIENCE);
    const response = await post(chart.data, "preview", body, { signal });
    const exhibit = response.status === 200 && (await response.json());
    if (!exhibit || !chart.node.isConnected || !ahead(moves).length) return;
    shown = moves;
    sentence.innerHTML = exhibit.sentence;
    document.querySelector(`.st-key-${chart.data.sentence}`).append(sentence);
    chart.previewed = exhibit.figure;
    await chart.draw();
  };
  const clear = () => {
    [asked, shown, chart.previewed] = [null, [], null];
    sentence.remove();
  };
  return {
    // One request at a time. If it fails, the rerun still brings the answer.
    request: () => (queue = queue.then(refresh).catch(() => {})).then(() => shown.length > 0 && chart.data.offer),
    clearIfOvertaken: () => ahead(shown).length || clear(),
    clear,
  };
}
