// Intl.NumberFormat's rounding options, for an engine without them: the number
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
 * @param {Intl.NumberFormat} format
 * @param {string | undefined} locales
 * @param {Intl.NumberFormatOptions} options
 */
export function addRounding(format, locales, options) {
  const { roundingMode = "halfExpand", roundingIncrement = 1, roundingPriority = "auto" } = options;
  const {
    maximumFractionDigits = 0,
    maximumSignificantDigits,
    ...resolved
  } = format.resolvedOptions();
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

  /** @param {any} value */
  function round(value) {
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
  }

  const { prototype } = Intl.NumberFormat;
  const whole =
    options.trailingZeroDisplay === "stripIfInteger" &&
    Reflect.construct(prototype.constructor, [locales, { ...options, minimumFractionDigits: 0 }]);

  /** @param {unknown} value */
  function formatToParts(value) {
    const rounded = round(value);
    const parts = prototype.formatToParts.call(format, rounded);
    const fraction = parts.find(({ type }) => type === "fraction")?.value;
    return whole && /^0+$/.test(fraction ?? "") ? whole.formatToParts(rounded) : parts;
  }

  define(format, "formatToParts", formatToParts);
  define(format, "format", (/** @type {unknown} */ value) =>
    formatToParts(value)
      .map((/** @type {Intl.NumberFormatPart} */ part) => part.value)
      .join(""),
  );
  return format;
}
