// The menu that picks a period and a time zone.
{
  const PRESET_DAYS = { "Last day": 1, "Last 7 days": 7, "Last 30 days": 30 };
  const [menu, from, to, zone] = ["period", "from", "to", "zone"].map(byId);
  const dateOf = local => (isFinite(local) ? stamp(local).slice(0, 10) : "");

  function showPresets() {
    const end = (Math.floor((spanOf(found.local).to - 1) / DAY) + 1) * DAY;
    const presets = Object.entries(PRESET_DAYS).map(([label, days]) => [
      label,
      writePeriod({ from: end - days * DAY, to: end }),
    ]);
    byId("presets").replaceChildren(
      ...[["Whole chat", { from: "", to: "" }], ...presets].map(([label, period]) => {
        const link = linkTo(period, "", label);
        link.ariaCurrent = String(period.from === chosen.from && period.to === chosen.to);
        link.addEventListener("click", () => (menu.open = false));
        return link;
      }),
    );
    byId("presets-note").textContent = `The last message is from ${dayOf(end - 1)}.`;
  }

  function showMenu() {
    showPresets();
    const whole = spanOf(found.local);
    for (const [input, local] of [
      [from, found.period.from],
      [to, found.period.to - 1],
    ]) {
      // Setting a date that is being typed would move the cursor.
      if (input === document.activeElement) continue;
      const edge = input === from ? whole.from : whole.to - 1;
      Object.assign(input, {
        value: dateOf(local) || dateOf(edge),
        min: dateOf(whole.from),
        max: dateOf(whole.to - 1),
      });
    }
    const zones = new Set([
      found.zone,
      usualZone,
      knownZone(),
      "UTC",
      ...Intl.supportedValuesOf("timeZone"),
    ]);
    if (!zone.length)
      zone.append(...[...zones].map(name => new Option(name.replaceAll("_", " "), name)));
    zone.value = found.zone;
  }

  function chooseDate(input) {
    if (!input.validity.valid) return;
    const period = { from: chosen.from, to: chosen.to, [input.id]: input.value };
    // A date that passes the other end takes that end along.
    if (period.from && period.to && period.from.slice(0, 10) > period.to.slice(0, 10))
      period.from = period.to = input.value;
    choose(period);
  }

  for (const control of [from, to, zone]) control.parentElement.hidden = !isDated;
  for (const input of [from, to]) input.addEventListener("change", () => chooseDate(input));
  zone.addEventListener("change", () => choose({ zone: zone.value }));
  menu.querySelector("summary").addEventListener("click", showMenu);
  onChange("period", () => {
    if (menu.open) showMenu();
    byId("zone-note").textContent = isDated
      ? `Times are in ${found.zone.replaceAll("_", " ")}; “Period” changes the zone.`
      : "";
  });
}
