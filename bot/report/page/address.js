// What the reader has chosen. It lives in the address, after the "#", so a reload, Back and a
// copied link all work, also from a file. Every value is a string.

const UNCHOSEN = {
  tab: "overview",
  // The filters, which narrow every tab.
  q: "",
  from: "",
  to: "",
  topic: "",
  person: "",
  zone: "",
  threshold: "",
  // The id of the open message, and whether the chat around its thread is shown.
  open: "",
  around: "",
  // Choices within one tab.
  order: "",
  pane: "",
  questions: "",
  sort: "",
  measures: "",
};
const NO_FILTERS = { q: "", from: "", to: "", topic: "", person: "" };

let chosen = UNCHOSEN;
// Where each long list stands, by its id. It is kept with each entry of the browser's history.
let places = {};

function addressOf(change) {
  const next = { ...chosen, ...change };
  // A period must mean the same messages to a reader in another zone.
  if ((next.from || next.to) && !next.zone) next.zone = usualZone;
  return `#${new URLSearchParams(Object.entries(next).filter(([key, value]) => value !== UNCHOSEN[key]))}`;
}

function linkTo(change, className, ...children) {
  const link = element("a", className, ...children);
  link.href = addressOf(change);
  return link;
}

/** The change that shows a message in its thread. */
const opening = row => ({ tab: "threads", open: chat.id[row] });

/** Fills a box with links of which one is in force. `options` maps the key's values to labels. */
function showChoices(box, key, options) {
  const current = Object.hasOwn(options, chosen[key]) ? chosen[key] : "";
  const hadFocus = box.contains(document.activeElement);
  box.replaceChildren(
    ...Object.entries(options).map(([value, label]) => {
      const link = linkTo({ [key]: value }, "", label);
      link.ariaCurrent = String(value === current);
      return link;
    }),
  );
  if (hadFocus) box.querySelector("[aria-current=true]").focus();
}

function showAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  chosen = Object.fromEntries(
    Object.entries(UNCHOSEN).map(([key, usual]) => [key, given.get(key) ?? usual]),
  );
  if (!byId(`${chosen.tab}-tab`)) chosen.tab = UNCHOSEN.tab;
  select();
  drawPage();
}

let saving;

function savePlace() {
  clearTimeout(saving);
  history.replaceState({ places, scroll: scrollY }, "");
}

/** Makes a change. With `replace`, Back skips it, as it should each letter of a search. */
function choose(change, { replace = false } = {}) {
  const [address, tab] = [addressOf(change), chosen.tab];
  if (replace || address === addressOf({})) {
    history.replaceState(history.state, "", address);
  } else {
    savePlace();
    history.pushState({ places }, "", address);
  }
  showAddress();
  if (chosen.tab !== tab) scrollTo(0, 0);
}

function returnToAddress() {
  clearTimeout(saving);
  places = history.state?.places ?? places;
  showAddress();
  scrollTo(0, history.state?.scroll ?? 0);
}

history.scrollRestoration = "manual";
addEventListener("popstate", returnToAddress);
// Browsers limit how often the history may change, so this waits for the scrolling to stop.
addEventListener(
  "scroll",
  () => {
    clearTimeout(saving);
    saving = setTimeout(savePlace, 200);
  },
  true,
);
addEventListener("click", event => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  choose({ ...UNCHOSEN, ...Object.fromEntries(new URLSearchParams(link.hash.slice(1))) });
});
