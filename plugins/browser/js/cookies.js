// persistSession: the cookies of the default context, from one run to the next.

/** @typedef {import("puppeteer-core").Protocol.Network.Cookie} Cookie */

/** Shorter values that a page's scripts can read are preferences, which results may well contain. */
const MIN_TOKEN_CHARS = 16;

/** @param {Cookie} cookie */
const isToken = ({ httpOnly, value }) => httpOnly || value.length >= MIN_TOKEN_CHARS;

/**
 * A cookie of a credentialless frame has a partition with no name, and would come back in none.
 * @param {Cookie} cookie
 */
const canBeRestored = ({ partitionKey, partitionKeyOpaque }) =>
  partitionKey !== undefined || partitionKeyOpaque === undefined;

/** @param {Cookie} cookie */
const toParameter = ({ expires, session, ...cookie }) =>
  session ? cookie : { ...cookie, expires };

/**
 * @param {import("./main.js").Host} host
 * @param {import("./puppeteer.js").Browser} browser
 * @param {string | undefined} stored
 * @returns {Promise<() => Promise<void>>} saves them again
 */
export async function restoreCookies(host, browser, stored) {
  const connection = browser._connection;
  if (stored !== undefined) {
    await connection.send("Storage.setCookies", { cookies: JSON.parse(stored).map(toParameter) });
  }

  return async () => {
    const cookies = (await connection.send("Storage.getCookies")).cookies.filter(canBeRestored);
    const session = cookies.length > 0 ? JSON.stringify(cookies) : undefined;
    if (session !== stored) {
      await host.keepSession(
        session,
        cookies.filter(isToken).map(({ value }) => value),
      );
    }
  };
}
