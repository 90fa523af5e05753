// Sends a chosen or dropped file to the server, and then has the page run again.
export default buttonElement((self) => {
  const input = self.node.appendChild(document.createElement("input"));
  Object.assign(input, { type: "file", hidden: true });
  const send = (file) =>
    file &&
    self.attempt(async () => {
      const { page, slot, most } = self.data;
      if (file.size > most) throw Error(`'${file.name}' was not used. The limit is ${most / 2 ** 20} MB.`);
      const headers = { "Unseen-Name": encodeURIComponent(file.name) };
      await accepted(post(self.data, `upload?page=${page}&slot=${slot}`, file, { headers }));
      self.rerun();
    });
  self.button.onclick = () => input.click();
  input.onchange = () => {
    send(input.files[0]);
    input.value = "";
  };
  const hover = (over) => (event) => {
    event.preventDefault();
    self.node.classList.toggle("unseen-hovered", over);
  };
  self.node.ondragover = hover(true);
  self.node.ondragleave = hover(false);
  self.node.ondrop = (event) => {
    hover(false)(event);
    send(event.dataTransfer.files[0]);
  };
  self.update = () => {
    self.button.textContent = self.data.label;
    self.button.title = input.ariaLabel = self.data.hint;
  };
});
