// Intl.Segmenter, on ICU's break iterators.

import { native } from "../runtime/native.js";

/**
 * @typedef {object} SegmentNatives
 * @property {(type: number, locale: string) => object} openBreaker
 * @property {(breaker: object, text: Uint16Array, marks: Uint8Array) => void} markBoundaries
 */

const { openBreaker, markBoundaries } = /** @type {SegmentNatives} */ (
  /** @type {unknown} */ (native)
);

/** The values of ICU's UBreakIteratorType. */
const BREAK_TYPES = { grapheme: 0, word: 1, sentence: 3 };

/** Keep in step with segment/natives.c. */
const ENDS_WORD = 2;

// It negotiates locales as a segmenter must: neither heeds any -u- extension.
const { ListFormat } = Intl;

const IteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

/**
 * @param {object} prototype
 * @param {string} value
 */
function setTag(prototype, value) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value, configurable: true });
}

/**
 * @template {string} Choice
 * @param {Record<string, unknown>} options
 * @param {string} name
 * @param {Choice[]} choices The first is the default.
 */
function readOption(options, name, choices) {
  const { [name]: given = choices[0] } = options;
  const value = /** @type {Choice} */ (`${given}`);
  if (!choices.includes(value)) {
    throw new RangeError(`Value ${value} out of range for Intl.Segmenter options property ${name}`);
  }
  return value;
}

/** A text and its boundaries, which one pass finds: asked one by one, ICU may reread the text. */
class SegmentedText {
  /**
   * @param {string} input
   * @param {object} breaker
   * @param {boolean} hasWords
   */
  constructor(input, breaker, hasWords) {
    // UTF-8 could not carry a lone surrogate, and would count positions differently.
    const units = new Uint16Array(input.length);
    for (let i = 0; i < input.length; i++) {
      units[i] = input.charCodeAt(i);
    }

    this.input = input;
    this.hasWords = hasWords;
    this.marks = new Uint8Array(input.length + 1);
    markBoundaries(breaker, units, this.marks);
  }

  /**
   * @param {number} position
   * @returns {Intl.SegmentData | undefined}
   */
  segmentAt(position) {
    const { input, marks } = this;
    if (position < 0 || position >= input.length) {
      return undefined;
    }

    let index = position;
    let end = position + 1;
    while (index > 0 && marks[index] === 0) {
      index--;
    }
    while (marks[end] === 0) {
      end++;
    }

    const segment = input.slice(index, end);
    return this.hasWords
      ? { segment, index, input, isWordLike: marks[end] === ENDS_WORD }
      : { segment, index, input };
  }
}

class SegmentIterator {
  #text;
  #position = 0;

  /** @param {SegmentedText} text */
  constructor(text) {
    this.#text = text;
  }

  next() {
    const value = this.#text.segmentAt(this.#position);
    this.#position += value?.segment.length ?? 0;
    return { value, done: value === undefined };
  }
}

class Segments {
  #text;

  /** @param {SegmentedText} text */
  constructor(text) {
    this.#text = text;
  }

  /** @param {number} position */
  containing(position) {
    return this.#text.segmentAt(Math.trunc(position) || 0);
  }

  [Symbol.iterator]() {
    return new SegmentIterator(this.#text);
  }
}

export class Segmenter {
  #locale;
  #granularity;
  #breaker;

  /**
   * @param {Intl.LocalesArgument} [locales]
   * @param {Record<string, unknown>} [options]
   */
  constructor(locales = undefined, options = {}) {
    this.#locale = new ListFormat(locales).resolvedOptions().locale;
    if (Object(options) !== options) {
      throw new TypeError("The options of Intl.Segmenter must be an object");
    }

    readOption(options, "localeMatcher", ["best fit", "lookup"]);
    this.#granularity = readOption(options, "granularity", ["grapheme", "word", "sentence"]);
    this.#breaker = openBreaker(BREAK_TYPES[this.#granularity], this.#locale);
  }

  /**
   * @param {Intl.LocalesArgument} locales
   * @param {Intl.SegmenterOptions} [options]
   */
  static supportedLocalesOf(locales, options = undefined) {
    return ListFormat.supportedLocalesOf(locales, options);
  }

  resolvedOptions() {
    return { locale: this.#locale, granularity: this.#granularity };
  }

  /** @param {unknown} input */
  segment(input) {
    return new Segments(new SegmentedText(`${input}`, this.#breaker, this.#granularity === "word"));
  }
}

setTag(Segmenter.prototype, "Intl.Segmenter");
setTag(SegmentIterator.prototype, "Segmenter String Iterator");
Object.setPrototypeOf(SegmentIterator.prototype, IteratorPrototype);

// The standard gives these two no constructor.
Reflect.deleteProperty(Segments.prototype, "constructor");
Reflect.deleteProperty(SegmentIterator.prototype, "constructor");
