// The slider that drops doubtful guesses. It shows the count as it moves, and regroups when let go.
{
  const slider = byId("threshold");

  function preview() {
    const threadOf =
      slider.valueAsNumber === found.threshold
        ? found.threadOf
        : groupThreads(slider.valueAsNumber);
    const threads = counted(new Set(found.messages.map(row => threadOf[row])).size, "thread");
    byId("threshold-value").value = percent(slider.valueAsNumber);
    byId("threshold-effect").textContent =
      `That makes ${threads}. Further right splits them into more and smaller ones. ` +
      `Questions, topics and scores stay as they were found, at ${percent(chat.threshold)}.`;
  }

  slider.addEventListener("input", preview);
  slider.addEventListener("change", () => {
    const threshold = slider.valueAsNumber === chat.threshold ? "" : slider.value;
    choose({ threshold }, { replace: Boolean(chosen.threshold) });
  });
  onChange("guide", () => {
    slider.value = found.threshold;
    preview();
  });
}
