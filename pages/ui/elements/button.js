// Part of each element that is a button with work to do, and a message if that fails.
const buttons = new WeakMap();

async function accepted(request) {
  const response = await request.catch(() => null);
  if (response?.ok) return response;
  if (!response) throw Error("The server cannot be reached. Try again.");
  throw Error(response.status < 500 ? await response.text() : "This failed on the server.");
}

// Returns what an element's module exports. `build` adds the element's own parts, once.
function buttonElement(build) {
  const create = (parent) => {
    const node = parent.appendChild(document.createElement("div"));
    node.className = "unseen-button";
    node.innerHTML = '<button type="button"></button>';
    const message = Object.assign(document.createElement("p"), { role: "alert" });
    const self = { node, button: node.firstChild, queue: Promise.resolve() };
    self.attempt = (work) => {
      self.queue = self.queue.then(async () => {
        message.remove();
        self.button.ariaBusy = true;
        await work().catch((error) => (node.appendChild(message).textContent = error.message));
        self.button.ariaBusy = false;
      });
    };
    build(self);
    return self;
  };
  return ({ parentElement, data, setTriggerValue }) => {
    if (!buttons.has(parentElement)) buttons.set(parentElement, create(parentElement));
    const self = buttons.get(parentElement);
    Object.assign(self, { data, rerun: () => setTriggerValue("sent", true) });
    self.update();
    return () => {
      self.node.remove();
      buttons.delete(parentElement);
    };
  };
}
