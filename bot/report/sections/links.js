// Each leads to its message, so that a reader sees who shared an address before opening it.
onChange("links", () => {
  const SHOWN = 5;
  const drawLink = ({ row, address, people }) => {
    const about = quiet(
      isolated(nameOf(row)),
      ` · ${dayOf(found.local[row])} · ${counted(people, "other")} took it up`,
    );
    return element("li", "", linkTo(opening(row), "entry", excerpt(address), about));
  };
  const links = data.links.filter(link => found.fits[link.row]).slice(0, SHOWN);
  byId("shared-links").replaceChildren(...links.map(drawLink));
  byId("links").hidden = !links.length;
});
