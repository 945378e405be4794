// Each title, quotation and link opens its message in the chat.
for (const button of byId("brief").querySelectorAll("[data-row]")) {
  button.addEventListener("click", () => openMessage(Number(button.dataset.row)));
}
