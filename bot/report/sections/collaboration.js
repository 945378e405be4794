// Voices, chains, pairs and passages, among the messages that pass the filters.
if (data.collaboration.voices) {
  const MOST_PASSAGES = 12;
  const { voices, chains, pairs, passages } = data.collaboration;

  const tallied = named =>
    named
      .map(([name, rows]) => [name, rows.filter(row => found.fits[row]).length])
      .filter(([, count]) => count)
      .sort(([, a], [, b]) => b - a);
  const pill = (name, figure) => element("span", "", isolated(name), " ", quiet(figure));
  const fill = (id, pills) => {
    byId(id).replaceChildren(...pills);
    byId(id).parentElement.hidden = !pills.length;
  };

  onChange("collaboration", () => {
    fill(
      "voices",
      tallied(voices).map(([word, count]) => pill(word, grouped(count))),
    );
    fill(
      "chains",
      tallied(chains).map(([words, count]) => pill(words, grouped(count))),
    );
    const kinds = tallied(pairs);
    const total = kinds.reduce((sum, [, count]) => sum + count, 0);
    fill(
      "pairs",
      kinds.map(([kind, count]) => pill(kind.replace(", ", " → "), percent(count / total))),
    );
    fill(
      "passages",
      passages
        .filter(({ row }) => found.fits[row])
        .slice(0, MOST_PASSAGES)
        .map(({ row, size, people }) => {
          const about = quiet(
            `${counted(size, "message")}, ${counted(people, "person", "people")}`,
          );
          return linkTo(
            { ...opening(row), around: "chat" },
            "",
            `${momentOf(found.local[row])} · `,
            about,
          );
        }),
    );
  });
}
