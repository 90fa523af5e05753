// A box for cells. Each edit goes to the server as a draft, so that closing the box loses nothing.
export default buttonElement((self) => {
  const label = document.createElement("label");
  label.innerHTML = '<span></span><textarea rows="9" wrap="off" spellcheck="false"></textarea>';
  self.node.prepend(label);
  const [hint, box] = label.children;
  const send = (slot) => post(self.data, `upload?page=${self.data.page}&slot=${slot}`, box.value);
  let [edited, drafted] = [false, null];
  box.oninput = () => {
    edited = true;
    self.queue = self.queue.then(async () => {
      if (drafted === box.value) return;
      drafted = box.value;
      await send("draft").catch(() => (drafted = null));
    });
  };
  self.button.textContent = "Use these values";
  self.button.onclick = () =>
    self.attempt(async () => {
      await accepted(send("paste"));
      edited = false;
      self.rerun();
    });
  self.update = () => {
    hint.textContent = self.data.label;
    if (!edited) box.value = self.data.text;
  };
});
