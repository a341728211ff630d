// goto(), with errors that name the cause.

/** @typedef {import("./main.js").Host} Host */

const ADVICE = {
  "net::ERR_CERT_AUTHORITY_INVALID":
    "The user can trust its authority with: sunaba config set network.ca-file FILE",
  "net::ERR_ABORTED": "If that is a file, use: await browser.download(() => page.goto(url))",
};

/**
 * This is for a clear message. What keeps the user's files from a page is that none is mounted.
 * @type {(host: Host, url: string) => void}
 */
function checkScheme(host, url) {
  if (!URL.canParse(url)) {
    throw new TypeError(`page.goto takes a whole URL, such as https://example.com/, not ${url}`);
  }
  if (!["http:", "https:"].includes(new URL(url).protocol) && url !== "about:blank") {
    throw host.refusal(
      "network_denied",
      "page.goto takes only http: and https: URLs. To show HTML of your own, use page.setContent.",
    );
  }
}

/** @type {(host: Host, url: string) => Promise<Error | undefined>} */
async function explainConnection(host, url) {
  const { hostname, port, protocol } = new URL(url);
  const { code, message } = await host.call("browser.explain", {
    host: hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  });
  if (!code) {
    return undefined;
  }
  return /^E[A-Z_]+$/.test(code)
    ? Object.assign(new Error(`Cannot load ${url}. ${message}`), { code })
    : host.refusal(code, message);
}

/**
 * @template T
 * @param {Host} host
 * @param {import("puppeteer-core/internal/api/Frame.js").Frame} frame
 * @param {unknown} url
 * @param {() => Promise<T>} goto
 */
export async function navigate(host, frame, url, goto) {
  // Chromium's error names the first URL, also if a redirect's target is what failed.
  let last = String(url);

  // Puppeteer's own events about a redirect can come after that error.
  const { client } = frame;

  /** @param {import("puppeteer-core").Protocol.Network.RequestWillBeSentEvent} event */
  const follow = ({ type, frameId, request }) => {
    if (type === "Document" && frameId === frame._id) {
      last = request.url;
    }
  };

  checkScheme(host, last);
  client.on("Network.requestWillBeSent", follow);
  try {
    return await goto();
  } catch (error) {
    const { message } = Object(error);
    if (/net::ERR_SOCKS_CONNECTION/.test(message)) {
      throw (await explainConnection(host, last)) ?? error;
    }
    const [, advice] = Object.entries(ADVICE).find(([code]) => `${message}`.startsWith(code)) ?? [];
    throw advice ? new Error(`${message}. ${advice}`) : error;
  } finally {
    client.off("Network.requestWillBeSent", follow);
  }
}
