// Times a key press until the charts that it changes have been painted. Streamlit replaces a
// chart's node at each change, so this polls once a frame and does not listen for Plotly's events.
(() => {
  let run = null;
  const now = () => performance.now() - run.t0;
  const live = () => run !== null && run.t0 !== undefined;
  addEventListener("keydown", (e) => { if (run) run.t0 ??= e.timeStamp; }, true);

  const cache = new WeakMap();
  const signature = (gd) => {
    if (!gd.calcdata || !gd.querySelector(".main-svg")) return null;
    if (!cache.has(gd.calcdata)) {
      const skip = (key, value) => (key.startsWith("_") ? undefined : value);
      cache.set(gd.calcdata, JSON.stringify(gd.data, skip));
    }
    return cache.get(gd.calcdata);
  };
  const drawn = () =>
    [...document.querySelectorAll(".js-plotly-plot")].map(signature).filter(Boolean);
  const running = () => document.querySelector('[data-test-script-state="running"]');
  const afterPaint = (callback) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = callback;
    channel.port2.postMessage(0);
  };

  window.__arm = (quietMs, timeoutMs) => {
    const before = drawn(), seen = new Set(before), armed = performance.now();
    const r = (run = {});
    window.__result = new Promise((resolve) => {
      const frame = () => {
        const current = drawn(), fresh = current.filter((s) => !seen.has(s));
        if (live() && fresh.length) {
          fresh.forEach((s) => seen.add(s));
          const followed = !current.some((s) => before.includes(s)) && current.length >= before.length;
          afterPaint(() => {
            r.last = performance.now() - r.t0;
            r.first ??= r.last;
            if (followed) r.all ??= r.last;
          });
        }
        const settled = r.last !== undefined && !fresh.length && !running()
          && current.length >= before.length && now() - r.last > quietMs;
        if (settled || performance.now() - armed > timeoutMs) { run = null; resolve(r); }
        else requestAnimationFrame(frame);
      };
      requestAnimationFrame(frame);
    });
  };
})();
