// A topic's name narrows the chat to it.
for (const button of document.querySelectorAll("[data-topic]")) {
  const topic = Number(button.dataset.topic);
  onChange(() => button.setAttribute("aria-pressed", chosen.topic === topic));
  button.addEventListener("click", () => {
    choose({ topic: chosen.topic === topic ? null : topic, thread: null });
    byId("chat").scrollIntoView();
    byId("messages").focus({ preventScroll: true });
  });
}
