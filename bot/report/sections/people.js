// The table of people: a few plain columns, and the analyser's measures in groups on request.
{
  const BATCH = 100;
  const GROUPS = [...new Set(MEASURED_COLUMNS.map(column => column.group))];
  const table = byId("members").firstChild;
  let people = [];
  let columns = [];
  let shown = BATCH;

  const everyone = remembering(() => {
    const measures = new Map(data.people.members);
    const groups = groupRows(found.messages, row => chat.authors[chat.author[row]]);
    return Array.from(groups, ([author, rows]) => ({
      author,
      rows,
      measured: measures.get(author.id),
    }));
  });

  /** In the address, a column's name sorts it the usual way, and "-" before it the other way. */
  function sorting() {
    const named = columns.find(
      column => column.name === chosen.sort.replace(/^-/, "") && !column.isUnsorted,
    );
    const column = named ?? columns[1];
    const isReversed = Boolean(named) && chosen.sort.startsWith("-");
    return { column, isReversed, isAscending: (column === MEMBER_COLUMN) !== isReversed };
  }

  function sorted({ column, isAscending }) {
    const compare = new Intl.Collator("en", { numeric: true }).compare;
    const rising = (a, b) => (typeof a === "string" ? compare(a, b) : a - b);
    return everyone(found.key)
      .map(person => [person, column.value(person)])
      .sort(([, a], [, b]) =>
        a === null || b === null
          ? (a === null) - (b === null)
          : isAscending
            ? rising(a, b)
            : rising(b, a),
      )
      .map(([person]) => person);
  }

  function drawHeading(column, order) {
    const isSorted = column === order.column;
    const sort = isSorted && !order.isReversed ? `-${column.name}` : column.name;
    const heading = element(
      "th",
      "",
      column.isUnsorted ? column.label : linkTo({ sort }, "", column.label),
    );
    heading.title = column.meaning ?? "";
    heading.ariaSort = isSorted ? (order.isAscending ? "ascending" : "descending") : null;
    return heading;
  }

  function figure(value, decimals = 0) {
    return value === null ? "–" : decimals ? value.toFixed(decimals) : grouped(Math.round(value));
  }

  function showPeople() {
    const drawCell = (person, column) =>
      element(
        column === MEMBER_COLUMN ? "th" : "td",
        "",
        ...(column.cell?.(person) ?? [figure(column.value(person), column.decimals)]),
      );
    const drawPerson = person =>
      element("tr", "", ...columns.map(column => drawCell(person, column)));
    table.tBodies[0].replaceChildren(...people.slice(0, shown).map(drawPerson));
    byId("people-more").hidden = people.length <= shown;
    byId("people-more").textContent = `Show more of the ${grouped(people.length - shown)} others`;
  }

  function explain() {
    const bots = people.filter(person => person.author.isBot).length;
    const more = bots ? [quiet(` and ${counted(bots, "bot")}`)] : [];
    byId("people-count").replaceChildren(
      counted(people.length - bots, "person", "people"),
      ...more,
    );
    const isMeasured = columns.some(column => column.group);
    byId("people-note").textContent = isMeasured
      ? "These measure taking part, not being right. The filters choose who is listed, but all except the basic columns cover the whole chat."
      : "A heading sorts the table, and a name shows that person’s messages.";
    const entries = columns
      .slice(1)
      .flatMap(({ label, meaning }) => [element("dt", "", label), element("dd", "", meaning)]);
    byId("glossary").lastChild.replaceChildren(...entries);
  }

  /** The table as it is shown. Cells with members' words were made safe for a spreadsheet. */
  function asCsv() {
    const [cells, figures] = [new Map(data.people.cells), columns.slice(1)];
    const lines = people.map(person => [
      ...cells.get(person.author.id),
      ...figures.map(column => column.value(person) ?? ""),
    ]);
    const field = value => (/[",]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
    const header = ["member", "id", ...figures.map(column => column.name)];
    // Without the mark at its start, Excel misreads every name that is not ASCII.
    return `\ufeff${[header, ...lines].map(line => `${line.map(field).join(",")}\r\n`).join("")}`;
  }

  byId("people-more").addEventListener("click", () => {
    shown += 5 * BATCH;
    showPeople();
  });
  byId("people-csv").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([asCsv()], { type: "text/csv" }));
    Object.assign(element("a"), { href, download: "participation.csv" }).click();
  });
  byId("measure-choices").addEventListener("click", event => {
    byId("glossary").open = event.target !== event.currentTarget.firstChild;
  });
  onChange("people", () => {
    const asked = MEASURED_COLUMNS.filter(column =>
      [column.group, "all"].includes(chosen.measures),
    );
    const plain =
      asked.length && chosen.measures !== "all" ? PLAIN_COLUMNS.slice(0, 1) : PLAIN_COLUMNS;
    columns = [MEMBER_COLUMN, ...plain, ...asked];
    const groups = Object.fromEntries(GROUPS.map(group => [group, group]));
    showChoices(byId("measure-choices"), "measures", { "": "Basics", ...groups, all: "All" });
    const order = sorting();
    people = sorted(order);
    const hadFocus = table.tHead.contains(document.activeElement);
    table.tHead.replaceChildren(
      element("tr", "", ...columns.map(column => drawHeading(column, order))),
    );
    if (hadFocus) table.querySelector("[aria-sort] a").focus();
    showPeople();
    explain();
  });
}
