// The chart's time axis: where a time is drawn, and the two rows of labels above the bars.

import { DAY, MONTHS, dateOf, dayOf } from "./dates.js";
import { clamp, svg } from "./dom.js";
import { HEADER } from "./viewport.js";

export const MIN_DAY_WIDTH = 0.15;
export const MAX_DAY_WIDTH = 48;
const OFFICE = { opens: 8 * 60, minutes: 9 * 60 };

export class Scale {
  dayWidth = 6;
  /** The day at the chart's left edge, with a fraction. */
  leftDay = 0;

  /** Office hours fill a day's width, so that one task's bar ends where the next begins. */
  x(minutes) {
    const day = dayOf(minutes);
    return this.dayX(day + clamp((minutes - day * DAY - OFFICE.opens) / OFFICE.minutes, 0, 1));
  }

  dayX(day) {
    return (day - this.leftDay) * this.dayWidth;
  }

  /** The lines behind the bars, and the labels that go over them. `covered` says where a flag stands. */
  axis(width, height, covered) {
    const units = this.dayWidth >= 18 ? [MONTH, DATE] : this.dayWidth >= 3.2 ? [MONTH, WEEK] : null;
    const [upper, lower] = units ?? [YEAR, this.dayWidth >= 0.95 ? SHORT_MONTH : QUARTER];
    const [behind, labels] = [[], [svg("rect", { class: "axis", width, height: HEADER })]];
    const [first, last] = [Math.floor(this.leftDay), this.leftDay + width / this.dayWidth];
    const tops = [{ x: 0, date: dateOf(first * DAY) }];
    for (let day = first; day <= last; day++) {
      const [date, x] = [dateOf(day * DAY), this.dayX(day)];
      if (this.dayWidth >= 7 && date.getUTCDay() % 6 === 0) {
        behind.push(svg("rect", { class: "weekend", x, width: this.dayWidth, height }));
      }
      if (upper.begins(date) && x > 0) tops.push({ x, date });
      const words = lower.begins(date) && lower.label(date);
      if (words && !covered(x + 3, x + 3 + 6 * words.length)) labels.push(svg("text", { x: x + 3, y: HEADER - 7 }, words));
      if ((units ? upper : lower).begins(date)) behind.push(svg("path", { class: "tick", d: `M${x},0V${height}` }));
    }
    const roomy = tops.filter(({ x }, n) => (tops[n + 1]?.x ?? Infinity) - x > (units ? 62 : 36));
    labels.push(roomy.map(({ x, date }) => svg("text", { class: "upper", x: x + 3, y: 15 }, upper.label(date))));
    return { behind, labels };
  }
}

const firstOf = (months) => (date) => date.getUTCDate() === 1 && date.getUTCMonth() % months === 0;
const DATE = { begins: () => true, label: (date) => String(date.getUTCDate()) };
const WEEK = { begins: (date) => date.getUTCDay() === 1, label: DATE.label };
const SHORT_MONTH = { begins: firstOf(1), label: (date) => MONTHS[date.getUTCMonth()] };
const YEAR = { begins: firstOf(12), label: (date) => String(date.getUTCFullYear()) };
const MONTH = { begins: firstOf(1), label: (date) => `${SHORT_MONTH.label(date)} ${YEAR.label(date)}` };
const QUARTER = { begins: firstOf(3), label: (date) => String(date.getUTCMonth() / 3 + 1).replace(/^/, "Q") };
