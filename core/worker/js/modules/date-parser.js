// Reads a date as V8 does: as much of the ISO form as there is, then anything
// that looks like a day, a time or a zone. No standard or library has these rules.

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

/** Hours east of UTC. */
const ZONES = new Map(
  Object.entries({
    ...{ z: 0, ut: 0, utc: 0, gmt: 0, edt: -4, est: -5, cdt: -5, cst: -6 },
    ...{ mdt: -6, mst: -7, pdt: -7, pst: -8 },
  }),
);

const ISO_DAY = /^(\d{4}|\+\d{6}|-(?!0{6})\d{6})(?!\d)/;
const ISO_TIME = /^t(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:(z)|([+-])(\d\d):?(\d\d))?$/i;
const NUMBER = /\d+/y;
const WORD = /[^\0-@\s]+/y;
const SPACE = /\s+/y;

/** Digits past the ninth are dropped, leading zeros apart. @param {string} digits */
const toNumber = (digits) => Number(digits.replace(/^0+/, "").slice(0, 9));

/** @param {string} digits after the decimal point */
const toMilliseconds = (digits) =>
  Math.trunc((toNumber(digits) * 1000) / 10 ** Math.min(digits.length, 9));

/** @param {number} number */
const isDay = (number) => number >= 1 && number <= 31;

class Reading {
  at = 0;
  isIso = false;
  sawNumber = false;

  /** @type {number[]} in the order of the text */
  day = [];

  /** @type {number | undefined} */
  namedMonth;

  /** @type {number[]} hours, minutes, seconds and milliseconds, as far as they are known */
  time = [];

  /** @type {number | undefined} 0 for AM, 12 for PM */
  halfDay;

  /** @type {{sign: number, hours: number, minutes?: number} | undefined} */
  zone;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** Takes what comes next, if it matches. @param {RegExp} pattern sticky */
  take(pattern) {
    pattern.lastIndex = this.at;
    const [match] = pattern.exec(this.text) ?? [];
    this.at += match?.length ?? 0;
    return match;
  }

  /** @param {RegExp} pattern sticky */
  sees(pattern) {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }

  /** @param {...number} parts */
  finishTime(...parts) {
    this.time = [...this.time, ...parts, 0, 0, 0].slice(0, 4);
  }

  /** Whether `number` can be the next part of a time that has begun. @param {number} number */
  continuesTime(number) {
    return number < [0, 60, 60, 1000, 0][this.time.length];
  }

  /** @returns {boolean} false, here and below, if the text is no date */
  readIso() {
    const [year] = ISO_DAY.exec(this.text) ?? [];
    if (year === undefined) {
      // A sign that starts no year is dropped, but not with the year -0.
      this.take(/[+-](?:0{6}(?!\d))?/y);
      return true;
    }

    this.at = year.length;
    this.day = [Number(year)];
    this.sawNumber = true;
    for (const part of [/(?:0[1-9]|1[0-2])(?!\d)/y, /(?:0[1-9]|[12]\d|3[01])(?!\d)/y]) {
      if (!this.take(/-/y)) {
        break;
      }
      const digits = this.take(part);
      if (digits === undefined) {
        return true;
      }
      this.day.push(Number(digits));
    }

    if (this.at === this.text.length) {
      this.isIso = true;
      this.zone = { sign: 1, hours: 0 };
    }
    return !this.sees(/t(?![^\0-@\s])/iy) || this.readIsoTime();
  }

  readIsoTime() {
    const match = ISO_TIME.exec(this.text.slice(this.at));
    const [, hour, minute, second = 0, fraction = "0", utc, sign, hours, minutes] = match ?? [];
    this.at = this.text.length;
    this.isIso = true;
    this.time = [...[hour, minute, second].map(Number), toMilliseconds(fraction)];
    if (utc || sign) {
      this.zone = { sign: sign === "-" ? -1 : 1, hours: +(hours ?? 0), minutes: +(minutes ?? 0) };
    }
    const isPastMidnight = hour === "24" && toNumber(fraction) > 0;
    return match !== null && !isPastMidnight && !(+hours > 23 || +minutes > 59);
  }

  /** @param {number} number */
  readNumber(number) {
    this.sawNumber = true;
    if (this.take(/::/y)) {
      return this.time.push(number, 0) === 2;
    }
    if (this.take(/:\.?/y)) {
      return this.time.push(number) <= 4;
    }
    if (this.take(/\./y) && this.continuesTime(number)) {
      const fraction = this.take(NUMBER);
      this.finishTime(number, toMilliseconds(fraction ?? ""));
      return fraction !== undefined;
    }
    if (this.zone && this.zone.minutes === undefined && number < 60) {
      this.zone.minutes = number;
      return true;
    }
    if (this.continuesTime(number)) {
      this.finishTime(number);
      return this.sees(/$|[\s+-]|z(?![^\0-@\s])/iy);
    }
    this.take(/-/y);
    return this.day.push(number) <= 3;
  }

  /** @param {string} word in lower case */
  readWord(word) {
    const month = MONTHS.indexOf(word.slice(0, 3)) + 1;
    const hours = ZONES.get(word);
    if ((word === "am" || word === "pm") && this.time.length > 0) {
      this.halfDay = word === "am" ? 0 : 12;
    } else if (month > 0) {
      this.namedMonth = month;
      this.take(/-/y);
    } else if (hours !== undefined && this.sawNumber) {
      this.zone = { sign: hours < 0 ? -1 : 1, hours: Math.abs(hours), minutes: 0 };
    } else {
      // Any words may come first, as a weekday does.
      return !this.sawNumber && !this.sees(NUMBER);
    }
    return true;
  }

  /** @param {number} sign */
  readOffset(sign) {
    const digits = this.take(NUMBER) ?? "";
    const number = toNumber(digits);
    this.sawNumber = true;
    if (this.sees(/:/y)) {
      this.zone = { sign, hours: number };
      return true;
    }
    this.zone =
      digits.length > 2
        ? { sign, hours: Math.trunc(number / 100), minutes: number % 100 }
        : { sign, hours: number, minutes: 0 };
    return digits.length >= 1 && digits.length <= 4;
  }

  skipComment() {
    for (let depth = 1; depth > 0 && this.at < this.text.length; this.at++) {
      depth += Number(this.text[this.at] === "(") - Number(this.text[this.at] === ")");
    }
  }

  readPart() {
    const digits = this.take(NUMBER);
    if (digits !== undefined) {
      return this.readNumber(toNumber(digits));
    }
    const word = this.take(WORD);
    if (word !== undefined) {
      return this.readWord(word.toLowerCase());
    }

    const char = this.take(SPACE) ?? this.text[this.at++];
    const isSign = char === "+" || char === "-";
    const isUtc = this.zone?.hours === 0 && this.zone.minutes === 0;
    if (isSign && (isUtc || this.time.length > 0)) {
      return this.readOffset(char === "-" ? -1 : 1);
    }
    if (char === "(") {
      this.skipComment();
    }
    return !((isSign || char === ")") && this.sawNumber);
  }

  /** @returns {number[]} year, month and day */
  orderDay() {
    const [first, second = 1, third = 1] = this.day;
    const startsWithYear = this.isIso || !isDay(first);
    const [year, month, day] = this.namedMonth
      ? [startsWithYear ? first : second, this.namedMonth, startsWithYear ? second : first]
      : startsWithYear
        ? [first, second, third]
        : [third, first, second];
    const century = this.isIso || year < 0 || year > 99 ? 0 : year < 50 ? 2000 : 1900;
    return [year + century, month, day];
  }

  toTime() {
    const [year, month, day] = this.orderDay();
    const [given = 0, minute = 0, second = 0, millisecond = 0] = this.time;
    const hour =
      this.halfDay === undefined ? given : given > 12 ? NaN : (given % 12) + this.halfDay;
    const isTime = hour < 24 && minute < 60 && second < 60 && millisecond < 1000;
    const isMidnight = hour === 24 && minute + second + millisecond === 0;
    if (!(month >= 1 && month <= 12 && isDay(day) && (isTime || isMidnight))) {
      return NaN;
    }

    // The constructor and Date.UTC() would take the years 0 to 99 for 1900 to 1999.
    const date = new Date(2000, 0, 1, 12);
    if (this.zone) {
      const { sign, hours, minutes = 0 } = this.zone;
      date.setUTCFullYear(year, month - 1, day);
      return date.setUTCHours(hour - sign * hours, minute - sign * minutes, second, millisecond);
    }
    date.setFullYear(year, month - 1, day);
    return date.setHours(hour, minute, second, millisecond);
  }
}

/** @param {string} text */
export function parseDate(text) {
  const reading = new Reading(text.split("\0", 1)[0]);
  let isDate = reading.readIso();
  while (isDate && reading.at < reading.text.length) {
    isDate = reading.readPart();
  }
  return isDate ? reading.toTime() : NaN;
}
