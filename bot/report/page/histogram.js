// Counts local times by the hour, day, week or month.

// A unit of time numbers its spans: `number` gives the one that holds a time, and `start` its start.
const fixedUnit = (name, seconds, origin = 0) => ({
  name,
  number: local => Math.floor((local - origin) / seconds),
  start: number => origin + number * seconds,
  label: seconds < DAY ? momentOf : dayOf,
});
const monthlyUnit = (name, months) => ({
  name,
  number: local =>
    Math.floor((12 * dateAt(local).getUTCFullYear() + dateAt(local).getUTCMonth()) / months),
  start: number => new Date(0).setUTCFullYear(0, number * months) / 1000,
  label: monthOf,
});
const FIRST_MONDAY = 4 * DAY;
const UNITS = [
  fixedUnit("minute", 60),
  fixedUnit("10 minutes", 600),
  fixedUnit("hour", HOUR),
  fixedUnit("day", DAY),
  fixedUnit("week", 7 * DAY, FIRST_MONDAY),
  monthlyUnit("month", 1),
  monthlyUnit("quarter", 3),
  monthlyUnit("year", 12),
  monthlyUnit("century", 1200),
];

/** Cuts a period into at most `most` spans of the finest unit, and counts `times` in each. */
function histogram({ from, to }, most, times) {
  const spansOf = unit => unit.number(to - 1) - unit.number(from) + 1;
  const unit = UNITS.find(each => spansOf(each) <= most) ?? UNITS.at(-1);
  const first = unit.number(from);
  const spans = Array.from({ length: spansOf(unit) }, (_, at) => ({
    from: unit.start(first + at),
    to: unit.start(first + at + 1),
    count: 0,
  }));
  // Times come nearly in order, so most fall in the same span as the one before.
  let span = spans[0];
  for (const time of times) {
    if (time < span.from || time >= span.to) span = spans[unit.number(time) - first];
    span.count++;
  }
  return { unit, spans };
}
