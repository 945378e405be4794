// The members' table, drawn a hundred rows at a time, and the passages of intense collaboration.
if (data.participation.members) {
  const { members, passages, csv } = data.participation;
  const BATCH = 100;
  const body = byId("members").querySelector("tbody");

  const opener = (label, row) => {
    const button = element("button", "", label);
    button.title = textOf(row).slice(0, 200);
    button.addEventListener("click", () => openMessage(row));
    return button;
  };
  const cell = figure => {
    const digits = figure >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
    return element("td", "", figure === null ? "–" : figure.toLocaleString("en", digits));
  };
  const draw = ({ row, figures, keys }) => {
    const name = element("th", "", element("bdi", "", nameOf(row)));
    name.scope = "row";
    const links = element("td", "", ...keys.map((key, at) => opener(`${at + 1}`, key)));
    return element("tr", "", name, links, ...figures.map(cell));
  };
  const showMore = () => {
    body.append(...members.slice(body.rows.length, body.rows.length + BATCH).map(draw));
    byId("members-more").hidden = body.rows.length === members.length;
  };
  const sortBy = button => {
    const [column, heading] = [Number(button.dataset.column), button.parentElement];
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = ({ figures }) => (figures[column] === null ? 1e300 : sign * figures[column]);
    members.sort((a, b) => key(a) - key(b));
    body.replaceChildren();
    showMore();
  };

  const headings = byId("members").querySelectorAll("[data-column]");
  for (const button of headings) button.addEventListener("click", () => sortBy(button));
  sortBy(headings[0]);
  byId("members-more").addEventListener("click", showMore);
  byId("members-csv").addEventListener("click", () => {
    const link = element("a");
    link.href = `data:text/csv;base64,${csv}`;
    link.download = "participation.csv";
    link.click();
  });
  for (const { row, size, members } of passages) {
    const label = `${momentOf(chat.time[row])}: ${size} messages, ${members} people`;
    byId("passages").append(opener(label, row));
  }
}
