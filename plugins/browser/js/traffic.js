// The requests that are under way, and how long each is worth waiting for.

import { isMainFrame, pagesBySession, script } from "./actions.js";

/**
 * @typedef {import("./worlds.js").Session} Session
 * @typedef {import("puppeteer-core").Protocol.Network.RequestWillBeSentEvent} Sent
 *
 * @typedef {object} Request
 * @property {Session} session
 * @property {number} startedAt
 * @property {number} awaitedUntil
 * @property {string} [name] for the reply, if it is cut
 * @property {string} [habit] what it has in common with the next of a series, as of a long poll
 * @property {string} [frameId]
 * @property {string} [loaderId]
 * @property {boolean} [isWrite]
 * @property {boolean} [isDocument]
 * @property {boolean} [isAnswered]
 * @property {number} [missingBytes] of a call's answer, once that has begun
 */

export const PATIENCE_MS = 3000;

/** For a request to leave, or a navigation to begin, where no event may ever say so. */
const GRACE_MS = 300;

/** A series whose request has ended as soon as this is no long poll. */
const PROMPT_MS = 500;

/** For the page to take a body that has arrived. */
const READING_MS = 50;

/** The key in `requests` of the one that a new window is about to send. */
const POPUP = "popup";

const MAX_NAME_CHARS = 150;
const STREAMS = /^(EventSource|Media)$/;
const CALLS = /^(XHR|Fetch|Ping)$/;

/** @type {Map<string, Request>} */
export const requests = new Map();

/** The habits of the requests that have been cut. Such a one is not waited for again. @type {Set<string>} */
export const endless = new Set();

/**
 * Chromium takes some hosts that the standard does not.
 * @param {string} url
 */
const isRemote = (url) => /^(http|ws)s?:/.test(url) && URL.canParse(url);

/**
 * The rest of a URL may hold a key.
 * @type {(method: string, url: URL) => string}
 */
const nameOf = (method, { origin, pathname }) =>
  `${/^[A-Za-z]{1,12}$/.test(method) ? method : "A request to"} ${origin}${pathname.length < MAX_NAME_CHARS ? pathname : "/…"}`;

/** @type {(request: Sent["request"], url: URL) => string} */
const habitOf = ({ method, postData = "" }, { origin, pathname, searchParams }) =>
  `${method} ${origin} ${`${pathname} ${[...searchParams.keys()]} ${postData.slice(0, 200)}`.replace(/\d+/g, "")}`;

/**
 * A page that is kept needs all that it loads. Otherwise only what the script has set off matters.
 * @type {(session: Session, sent: Sent) => boolean}
 */
function matters(session, { type = "", request, initiator, frameId }) {
  const page = pagesBySession.get(session.id());
  const actions = page ? script.actions.get(page) : [...script.actions.values()].at(-1);
  if (script.keepsSandbox || (type === "Document" && (actions || isMainFrame(session, frameId)))) {
    return true;
  }
  const isScripts = initiator.stack?.callFrames.some(({ url }) => url.startsWith("pptr:"));
  return (
    actions !== undefined &&
    CALLS.test(type) &&
    (request.method !== "GET" ||
      actions.lastInputAt !== undefined ||
      isScripts ||
      !script.isRunning)
  );
}

/** @type {(session: Session, sent: Sent) => void} */
function onRequest(session, sent) {
  const { requestId, request, type = "", frameId, loaderId } = sent;
  if (type === "Document") {
    requests.delete(`navigation ${frameId}`);
    requests.delete(POPUP);
  }
  if (!isRemote(request.url) || !(requests.has(requestId) || matters(session, sent))) {
    return;
  }

  const url = new URL(request.url);
  const [startedAt, isWrite] = [Date.now(), request.method !== "GET"];
  const habit = CALLS.test(type) ? habitOf(request, url) : undefined;
  const isEndless = STREAMS.test(type) || endless.has(habit ?? "");
  const patienceMs = !isEndless ? PATIENCE_MS : isWrite ? GRACE_MS : 0;
  const name = nameOf(request.method, url);
  const isDocument = type === "Document";
  const awaitedUntil = startedAt + patienceMs;
  requests.set(requestId, {
    session,
    startedAt,
    awaitedUntil,
    name,
    habit,
    frameId,
    loaderId,
    isWrite,
    isDocument,
  });
}

/**
 * Chromium may never tell of the end of a body that the page does not read. So a call that has been
 * answered is waited for only while its body keeps coming.
 * @type {(request: Request, bytes: number) => void}
 */
function noteProgress(request, bytes) {
  request.missingBytes = Number(request.missingBytes) - bytes;
  const isWhole = request.missingBytes <= 0;
  const idleUntil = Date.now() + (isWhole ? READING_MS : PROMPT_MS);
  const isEndless = endless.has(request.habit ?? "");
  request.awaitedUntil = isEndless ? 0 : Math.min(idleUntil, request.startedAt + PATIENCE_MS);
  if (isWhole || !script.keepsSandbox) {
    request.name = undefined;
  }
}

/** @param {import("puppeteer-core").Protocol.Network.ResponseReceivedEvent} event */
function onResponse({ requestId, response, type }) {
  const request = requests.get(requestId);
  if (!request) {
    onUnknownEnd(type);
    return;
  }

  request.isAnswered = true;
  if (response.mimeType === "text/event-stream") {
    Object.assign(request, { awaitedUntil: 0, habit: undefined });
  } else if (request.habit) {
    const headers = new Map(
      Object.entries(response.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const length = headers.has("content-encoding") ? undefined : headers.get("content-length");
    request.missingBytes = response.status === 204 ? 0 : Number(length ?? Infinity);
    noteProgress(request, 0);
  }
}

/** @param {{requestId: string, dataLength: number}} event */
function onData({ requestId, dataLength }) {
  const request = requests.get(requestId);
  if (request?.missingBytes !== undefined) {
    noteProgress(request, dataLength);
  }
}

/**
 * A popup's first request begins before anyone can listen to it.
 * @param {string} type
 */
function onUnknownEnd(type) {
  if (type === "Document") {
    requests.delete(POPUP);
  }
}

/** @param {{requestId: string}} event */
function onFinished({ requestId }) {
  const request = requests.get(requestId);
  if (request?.habit && Date.now() - request.startedAt < PROMPT_MS) {
    endless.delete(request.habit);
  }
  requests.delete(requestId);
}

/**
 * A navigation that turns into a download is cancelled first.
 * @param {import("puppeteer-core").Protocol.Network.LoadingFailedEvent} event
 */
function onFailed({ requestId, type, canceled }) {
  const request = requests.get(requestId);
  requests.delete(requestId);
  if (!request) {
    onUnknownEnd(type);
  } else if (request.isDocument && canceled) {
    const [{ session, frameId }, startedAt] = [request, Date.now()];
    requests.set(`navigation ${frameId}`, {
      session,
      startedAt,
      awaitedUntil: startedAt + PROMPT_MS,
    });
  }
}

/**
 * No more is heard of a document's requests once it has gone, though a beacon goes on.
 * @param {(request: Request) => boolean} isOrphan
 */
function dropOrphans(isOrphan) {
  for (const [id, request] of requests) {
    if (isOrphan(request) && request.isWrite && !request.isAnswered) {
      request.awaitedUntil = Math.min(request.awaitedUntil, Date.now() + GRACE_MS);
      request.name = undefined;
    } else if (isOrphan(request)) {
      requests.delete(id);
    }
  }
}

/**
 * Its request comes a moment later, from another process.
 * @type {(session: Session, id: string, url: string) => void}
 */
function expectNavigation(session, id, url) {
  if (isRemote(url) && (script.keepsSandbox || script.actions.size > 0)) {
    const startedAt = Date.now();
    const name = id === POPUP ? nameOf("popup", new URL(url)) : undefined;
    const awaitedUntil = startedAt + (id === POPUP ? PATIENCE_MS : PATIENCE_MS / 3);
    requests.set(id, { session, startedAt, awaitedUntil, name });
  }
}

/** @param {Session} session */
function watchNavigations(session) {
  session.on("Page.windowOpen", ({ url }) => expectNavigation(session, POPUP, url));
  session.on("Page.frameRequestedNavigation", ({ frameId, url, disposition }) =>
    expectNavigation(session, disposition === "currentTab" ? `navigation ${frameId}` : POPUP, url),
  );
  for (const event of /** @type {const} */ ([
    "Page.navigatedWithinDocument",
    "Page.downloadWillBegin",
  ])) {
    session.on(event, ({ frameId }) => requests.delete(`navigation ${frameId}`));
  }
  session.on("Page.frameNavigated", ({ frame: { id, parentId, loaderId } }) =>
    dropOrphans(
      (each) =>
        (parentId ? each.frameId === id : each.session === session) && each.loaderId !== loaderId,
    ),
  );
  session.on("Page.frameDetached", ({ frameId, reason }) =>
    dropOrphans((each) => each.frameId === frameId && reason === "remove"),
  );
}

/** @param {Session} session */
export function watchTraffic(session) {
  session.on("Network.requestWillBeSent", (sent) => onRequest(session, sent));
  session.on("Network.responseReceived", onResponse);
  session.on("Network.dataReceived", onData);
  session.on("Network.loadingFinished", onFinished);
  session.on("Network.loadingFailed", onFailed);
  session.on("Network.webSocketClosed", ({ requestId }) => requests.delete(requestId));
  session.on("Network.webSocketCreated", ({ requestId, url }) => {
    if (script.keepsSandbox && isRemote(url)) {
      const name = nameOf("WebSocket", new URL(url));
      requests.set(requestId, { session, startedAt: Date.now(), awaitedUntil: 0, name });
    }
  });
  watchNavigations(session);
}

/**
 * Even the end of a popup's first request can go unheard.
 * @type {(session: Session, targetId: string, opened: Promise<void>) => void}
 */
export function awaitPopup(session, targetId, opened) {
  const startedAt = Date.now();
  if (script.keepsSandbox || script.actions.size > 0) {
    requests.set(targetId, { session, startedAt, awaitedUntil: startedAt + PATIENCE_MS });
  }
  opened.then(() => [targetId, POPUP].forEach((id) => requests.delete(id))).catch(() => {});
}

/** @param {Session} session which has ended */
export const forgetTraffic = (session) => dropOrphans((each) => each.session === session);
