// Which fields hold a password, a one-time code or a card's number. A field can stop looking like one,
// so this lives as long as the document: watch.js starts it.

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-number|cc-csc/i;
const SECRET_NAME = /passw(or)?d|passcode|(^|[^a-z])(pwd|t?otp|cv[cv])([^a-z]|$)|card.?number/i;
const UNTYPED = /^(button|checkbox|file|hidden|image|radio|reset|submit)$/;

/** Shorter values are left alone in the page's text, where they would match by chance. */
const MIN_WORD_CHARS = 3;
const MIN_PART_CHARS = 6;

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

export class SecretFields {
  /** With the last value of each. @type {Map<Field, string>} */
  #values = new Map();

  /**
   * A code is often typed into a row of boxes, of which only the first says what it is for.
   * @param {Field} field
   */
  #looksSecret(field) {
    return (
      field.type === "password" ||
      field.maxLength === 1 ||
      SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "") ||
      SECRET_NAME.test(`${field.name} ${field.id}`)
    );
  }

  /**
   * "Show password" may swap the field for another.
   * @param {Field} field
   */
  #repeatsSecret({ value }) {
    return value.length >= MIN_WORD_CHARS && [...this.#values.values()].includes(value);
  }

  /** @param {Field} field */
  add(field) {
    this.#values.set(field, field.value || (this.#values.get(field) ?? ""));
  }

  /** @param {Field} field */
  has(field) {
    return this.#values.has(field);
  }

  /** @param {Iterable<Field>} fields */
  inspect(fields) {
    const typed = [...fields].filter(({ type }) => !UNTYPED.test(type));
    typed.filter((each) => this.has(each) || this.#looksSecret(each)).forEach(this.add, this);
    typed.filter((each) => this.#repeatsSecret(each)).forEach(this.add, this);
  }

  /**
   * A page can also show a value as text, or in another element's name.
   * @returns {(text: string) => string}
   */
  makeFilter() {
    const patterns = [...this.#values.values()]
      .map((value) => value.trim())
      .filter(({ length }) => length >= MIN_WORD_CHARS)
      .sort((a, b) => b.length - a.length)
      .map((value) => {
        const literal = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
        return value.length < MIN_PART_CHARS ? `(?<!\\w)${literal}(?!\\w)` : literal;
      });
    const pattern = new RegExp(patterns.join("|"), "g");
    return (text) => (patterns.length > 0 ? text.replace(pattern, "[hidden]") : text);
  }
}

/** @returns {SecretFields} the one that the scripts of this isolated world share */
export const getSecretFields = () => (Object(globalThis).sunabaSecretFields ??= new SecretFields());
