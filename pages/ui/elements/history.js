// Tells the server that the visitor has gone back or forward within this page.
const listeners = new WeakMap();

export default function ({ parentElement, setTriggerValue }) {
  const path = location.pathname;
  const stop = () => removeEventListener("popstate", listeners.get(parentElement));
  stop();
  listeners.set(parentElement, () => location.pathname === path && setTriggerValue("step", true));
  addEventListener("popstate", listeners.get(parentElement));
  return stop;
}
