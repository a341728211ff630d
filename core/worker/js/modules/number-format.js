// Intl.NumberFormat's newer options, for an engine without them. The number
// is rounded first, and the engine has nothing left to round.

import { define } from "../runtime/properties.js";

/**
 * Whether a number that lies between two results moves away from zero.
 * @type {Record<string, ((isNegative: boolean, isOdd: boolean) => boolean) | undefined>}
 */
const DIRECTIONS = {
  ceil: (isNegative) => !isNegative,
  floor: (isNegative) => isNegative,
  expand: () => true,
  trunc: () => false,
  even: (isNegative, isOdd) => isOdd,
};

/** Moves the point of the number as it is written, since multiplying would round. */
function shift(/** @type {number} */ number, /** @type {number} */ places) {
  const [digits, exponent] = number.toExponential().split("e");
  return Number(`${digits}e${Number(exponent) + places}`);
}

/**
 * @param {Intl.NumberFormatOptions} options
 * @param {Intl.ResolvedNumberFormatOptions} resolved
 * @returns {(value: any) => any}
 */
function rounderFor(options, resolved) {
  const { roundingMode = "halfExpand", roundingIncrement = 1, roundingPriority = "auto" } = options;
  const { maximumFractionDigits = 0, maximumSignificantDigits } = resolved;
  const movesAway = DIRECTIONS[roundingMode.replace("half", "").toLowerCase()];
  const rounds = roundingMode !== "halfExpand" || roundingIncrement !== 1;
  if (!movesAway) {
    throw new RangeError(`Value ${roundingMode} out of range for Intl.NumberFormat's roundingMode`);
  }
  if (roundingPriority !== "auto" || (rounds && resolved.notation !== "standard")) {
    throw new RangeError(
      "Intl.NumberFormat supports no roundingPriority here, and roundingMode and " +
        "roundingIncrement only in the standard notation. Round the number first.",
    );
  }

  return (value) => {
    const size = Math.abs(Number(value));
    if (!rounds || size === 0 || !(size < Number.MAX_SAFE_INTEGER)) {
      return value;
    }
    const places = maximumSignificantDigits
      ? maximumSignificantDigits - 1 - Number(size.toExponential().split("e")[1])
      : maximumFractionDigits + (resolved.style === "percent" ? 2 : 0);
    const steps = shift(size, places) / roundingIncrement;
    const rest = steps % 1;
    const isUp =
      roundingMode.startsWith("half") && rest !== 0.5
        ? rest > 0.5
        : rest > 0 && movesAway?.(value < 0, steps % 2 >= 1);
    const rounded = (steps - rest + Number(isUp)) * roundingIncrement;
    return Math.sign(Number(value)) * shift(rounded, -places);
  };
}

/**
 * @param {(options: object) => Intl.NumberFormat} make gives a format of the engine's
 * @param {Intl.NumberFormatOptions} options
 */
export function emulate(make, options) {
  const hidesNegativeZero = options.signDisplay === "negative";
  const known = hidesNegativeZero ? { ...options, signDisplay: "auto" } : options;
  const format = make(known);
  const round = rounderFor(options, format.resolvedOptions());

  /** @param {unknown} value */
  function formatToParts(value) {
    const number = round(value);
    const parts = Intl.NumberFormat.prototype.formatToParts.call(format, number);
    const digits = (/** @type {string} */ type) =>
      parts.map((part) => (part.type === type ? part.value : "")).join("");

    /** @type {Intl.NumberFormatOptions} */
    const changes = {};
    if (options.trailingZeroDisplay === "stripIfInteger" && /^0+$/.test(digits("fraction"))) {
      changes.minimumFractionDigits = 0;
    }
    if (options.useGrouping === "min2" && digits("integer").length === 4) {
      changes.useGrouping = false;
    }
    if (hidesNegativeZero && /^0+$/.test(digits("integer") + digits("fraction"))) {
      changes.signDisplay = "never";
    }
    return Object.keys(changes).length > 0
      ? make({ ...known, ...changes }).formatToParts(number)
      : parts;
  }

  define(format, "formatToParts", formatToParts);
  define(format, "format", (/** @type {unknown} */ value) =>
    formatToParts(value)
      .map((/** @type {Intl.NumberFormatPart} */ part) => part.value)
      .join(""),
  );
  return format;
}
