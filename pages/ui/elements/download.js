// Asks the server to build a file, once the page has caught up with every control.
const behind = () =>
  document.querySelector('[data-test-script-state="running"], [data-test-script-state="rerunRequested"]') ||
  [...document.querySelectorAll(".unseen-slider")].some((slider) => slider.unanswered());

export default buttonElement((self) => {
  self.button.onclick = () =>
    self.attempt(async () => {
      while (behind()) await new Promise((done) => setTimeout(done, 30));
      const response = await accepted(post(self.data, `download?file=${self.data.file}`));
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { href, download: self.data.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  self.update = () => {
    const { label, whyNot } = self.data;
    Object.assign(self.button, { textContent: label, title: whyNot, disabled: Boolean(whyNot) });
  };
});
