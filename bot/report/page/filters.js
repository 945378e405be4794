// The header: the tabs, the search box, and a chip for each filter in force.
{
  const search = byId("search");
  const roomTitle = document.title;

  function chip(kind, value, removal) {
    const link = linkTo(
      removal,
      "chip",
      quiet(kind),
      isolated(value),
      element("span", "cross", "×"),
    );
    link.ariaLabel = link.title = `Remove the filter ${kind}: ${value}`;
    return link;
  }

  function chips() {
    const person = chat.authors.find(author => author.id === chosen.person)?.name ?? chosen.person;
    return [
      chosen.q.trim() && chip("Search", chosen.q, { q: "" }),
      hasPeriod() && chip("Period", describePeriod(found.period), { from: "", to: "" }),
      chosen.topic && chip("Topic", chosen.topic, { topic: "" }),
      chosen.person && chip("Person", person, { person: "" }),
      found.threshold !== chat.threshold &&
        chip("Guesses", `${percent(found.threshold)} sure or more`, { threshold: "" }),
    ].filter(Boolean);
  }

  onChange("filters", () => {
    for (const link of document.querySelectorAll("nav a")) {
      link.href = addressOf({ tab: link.dataset.tab, open: "", around: "" });
      link.ariaCurrent = link.dataset.tab === chosen.tab ? "page" : null;
    }
    const tab = document.querySelector("nav [aria-current]").textContent;
    document.title = chosen.tab === UNCHOSEN.tab ? roomTitle : `${tab} · ${roomTitle}`;
    if (search.value !== chosen.q) search.value = chosen.q;
    // A long message is not cut short during a search, or its marked words could be out of sight.
    document.body.classList.toggle("searching", Boolean(chosen.q.trim()));
    const shown = chips();
    const clear =
      shown.length > 1 ? [linkTo({ ...NO_FILTERS, threshold: "" }, "clear", "Clear all")] : [];
    byId("chips").replaceChildren(...shown, ...clear);
    const total = counted(allRows.length - chat.notice.filter(Boolean).length, "message");
    byId("status").textContent = isFiltered()
      ? `${grouped(found.messages.length)} of ${total}`
      : "";
    byId("filters").classList.toggle("unused", !shown.length);
    byId("missing").hidden = !chosen.open || found.open >= 0;
  });

  // One search is one step for Back, however many letters it took.
  let typedAddress = null;
  search.addEventListener("input", () => {
    const tab = chosen.tab === "overview" ? "threads" : chosen.tab;
    const pane = search.value ? "messages" : "";
    choose(
      { q: search.value, tab, pane, open: "", around: "" },
      { replace: typedAddress === location.hash },
    );
    typedAddress = location.hash;
  });
  search.addEventListener("blur", () => (typedAddress = null));

  addEventListener(
    "click",
    event => {
      const menu = document.querySelector(".menu[open]");
      if (menu && !event.composedPath().includes(menu)) menu.open = false;
    },
    true,
  );

  addEventListener("keydown", event => {
    if (event.key === "/" && !event.target.matches("input:not([type=range])")) {
      search.focus();
    } else if (event.key === "Escape" && event.target.type !== "search") {
      const menu = document.querySelector(".menu[open]");
      menu?.querySelector("summary").focus();
      if (menu) menu.open = false;
      else choose(chosen.tab === "threads" && chosen.open ? { open: "", around: "" } : NO_FILTERS);
    } else {
      return;
    }
    event.preventDefault();
  });
}
