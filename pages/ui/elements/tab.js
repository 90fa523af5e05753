// Ties this browser tab to its work on the server, and keeps the address bar in step with that.
const [TOKEN, LOST_AFTER] = ["unseen token", 2000];
const pageInAddress = () => location.pathname.split("/").at(-1);
const jobIn = (link) => new URLSearchParams(link).get("job");

// A menu lies at the very end of the document, so Tab would pass through the whole page first.
function tabIntoMenu(event) {
  const opened = event.target.matches('[data-testid="stPopoverButton"][aria-expanded="true"]');
  const first = document.querySelector('[data-testid="stPopoverBody"] :is(a, button, input, textarea)');
  if (event.key !== "Tab" || event.shiftKey || !opened || !first) return;
  event.preventDefault();
  first.focus();
}

function start() {
  const tab = { reports: 0, pending: null, written: null };
  tab.opened = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  tab.report = (report) => {
    tab.pending = { ...report, number: ++tab.reports, page: pageInAddress(), link: location.search };
    tab.written = null;
    tab.send();
  };
  // Streamlit drops what is reported while the connection is down, or to a page that is being left.
  tab.send = () => {
    clearTimeout(tab.timer);
    if (!tab.pending) return;
    const here = tab.pending.kind === "claim" || tab.pending.page === tab.data.page;
    if (here) tab.setStateValue("report", { ...tab.pending, sent: performance.now() });
    tab.timer = setTimeout(tab.send, LOST_AFTER);
  };
  addEventListener("popstate", () => tab.report({ kind: "step" }));
  addEventListener("keydown", tabIntoMenu);
  return tab;
}

function writeAddress(tab, { page, link }) {
  if (link === null || page !== pageInAddress()) return;
  const search = link && `?${link}`;
  const stepped = tab.written?.page === page && tab.written.link !== link;
  // A job's button may lie far down a phone's page, and its answer starts at the top.
  if (stepped && jobIn(link) !== jobIn(tab.written.link)) document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
  tab.written = { page, link };
  if (search !== location.search) history[stepped ? "pushState" : "replaceState"]({}, "", location.pathname + search);
}

export default function ({ data, setStateValue }) {
  const tab = (window.unseenTab ??= start());
  const arrived = tab.data?.page !== data.page;
  Object.assign(tab, { data, setStateValue });
  if (tab.pending && data.heard >= tab.pending.number) {
    if (tab.pending.kind === "claim") sessionStorage.setItem(TOKEN, data.token);
    tab.pending = null;
  } else if (arrived && tab.pending?.kind === "step" && tab.pending.page !== pageInAddress()) {
    tab.pending = null;
  }
  if (tab.pending) return void (arrived && tab.send());
  const token = sessionStorage.getItem(TOKEN);
  if (data.awaiting || (token && token !== data.token)) {
    tab.report({ kind: "claim", token, opened: tab.opened });
  } else {
    sessionStorage.setItem(TOKEN, data.token);
    writeAddress(tab, data);
  }
  tab.opened = false;
}
