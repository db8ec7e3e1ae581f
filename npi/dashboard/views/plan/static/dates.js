// Times are minutes since 1970 on the program's own clock, so they are read as UTC in every browser.

export const DAY = 1440;
export const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const dateOf = (minutes) => new Date(minutes * 60_000);
export const dayOf = (minutes) => Math.floor(minutes / DAY);
export const isoDate = (minutes) => dateOf(minutes).toISOString().slice(0, 10);
export const minutesOf = (iso) => Date.parse(`${iso.slice(0, 10)}T00:00Z`) / 60_000;

export function dateText(minutes) {
  const date = dateOf(minutes);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

/** A date that someone typed keeps its time of day, if it has one. */
export function typedDateText(iso) {
  return iso ? `${dateText(minutesOf(iso))} ${iso.slice(11, 16)}`.trim() : "";
}
