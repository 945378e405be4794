// Times in the chosen zone. A "local" time is the seconds that a UTC clock would show as the same
// date and hour, so days and hours can be counted by plain arithmetic.

const HOUR = 3600;
const DAY = 24 * HOUR;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// A log that has only times of day is dated to the first days of 1970, and has no zone.
const isDated = chat.time.at(-1) > 30 * DAY;

/** The zone's name as the browser knows it, or null. Without a name, the reader's own zone. */
function knownZone(timeZone) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}

const usualZone = (isDated && knownZone(chat.zone ?? undefined)) || "UTC";

/** Each message's local time. Asking the browser is slow, so it is asked once for most weeks. */
const localTimes = remembering(timeZone => {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offsets = new Map();
  const offsetAt = seconds => {
    if (!offsets.has(seconds)) {
      const [, sign, hours, minutes] =
        format.format(seconds * 1000).match(/GMT(.)(\d+):(\d+)/) ?? [];
      offsets.set(seconds, sign ? (sign === "+" ? 1 : -1) * (hours * HOUR + minutes * 60) : 0);
    }
    return offsets.get(seconds);
  };
  return chat.time.map(seconds => {
    const week = Math.floor(seconds / (7 * DAY)) * 7 * DAY;
    const isSteady = offsetAt(week) === offsetAt(week + 7 * DAY);
    return seconds + offsetAt(isSteady ? week : Math.floor(seconds / 900) * 900);
  });
});

const dateAt = local => new Date(local * 1000);
const stamp = local => dateAt(local).toISOString().slice(0, 16);
const clockOf = local => stamp(local).slice(-5);
const monthOf = local => `${MONTHS[dateAt(local).getUTCMonth()]} ${dateAt(local).getUTCFullYear()}`;
const dayOf = local =>
  isDated
    ? `${dateAt(local).getUTCDate()} ${monthOf(local)}`
    : `Day ${Math.floor(local / DAY) + 1}`;
const momentOf = local => `${dayOf(local)}, ${clockOf(local)}`;

/** From one day to another, with what they share said once: "3 – 9 Mar 2026". */
function daysOf(first, last) {
  if (!isDated) return [...new Set([first, last].map(dayOf))].join(" – ");
  const [start, end] = [dayOf(first).split(" "), dayOf(last).split(" ")];
  while (start.length && start.at(-1) === end[start.length - 1]) start.pop();
  return start.length ? `${start.join(" ")} – ${end.join(" ")}` : end.join(" ");
}

// A period is { from, to } in local seconds, and `to` is the first second after it.
// In the address both ends belong to it, and are days or minutes: 2026-03-01 or 2026-03-01T18:59.

function readPeriod(from, to) {
  const read = text => {
    if (!/^\d{4}-\d\d-\d\d(T\d\d:\d\d)?$/.test(text)) return NaN;
    return Date.parse(text.length === 10 ? text : `${text}Z`) / 1000;
  };
  const [start, end] = [read(from), read(to) + (to.length === 10 ? DAY : 60)];
  return { from: isNaN(start) ? -Infinity : start, to: isNaN(end) ? Infinity : end };
}

const isWholeDays = ({ from, to }) => !(from % DAY) && !(to % DAY);

function writePeriod(period) {
  const length = isWholeDays(period) ? 10 : 16;
  return { from: stamp(period.from).slice(0, length), to: stamp(period.to - 1).slice(0, length) };
}

function describePeriod(period) {
  const { from, to } = period;
  const written = isWholeDays(period) ? dayOf : momentOf;
  if (to === Infinity) return `From ${written(from)}`;
  if (from === -Infinity) return `Until ${written(to - 1)}`;
  if (isWholeDays(period)) return daysOf(from, to - 1);
  if (written(from) === written(to - 1)) return written(from);
  if (dayOf(from) === dayOf(to - 1)) return `${momentOf(from)}–${clockOf(to - 1)}`;
  return `${written(from)} – ${written(to - 1)}`;
}
