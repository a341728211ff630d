// Runs the scripts of page/ in a frame.

import { UTILITY_WORLD_NAME } from "puppeteer-core/internal/common/util.js";

/**
 * @typedef {import("puppeteer-core/internal/cdp/Frame.js").CdpFrame} Frame
 * @typedef {import("puppeteer-core/internal/api/CDPSession.js").CDPSession} Session
 * @typedef {import("puppeteer-core/internal/cdp/IsolatedWorld.js").IsolatedWorld} Realm
 */

/* global PAGE_SCRIPTS */
/** @type {Record<"handlers" | "reader" | "timers" | "watch", string>} */
// @ts-expect-error bundle.js defines it.
const scripts = PAGE_SCRIPTS;

/** Marks our own commands, which are not the script's actions. */
export const OWN_GROUP = "sunaba";

/** The contexts that have the reader. @type {WeakSet<object>} */
const readers = new WeakSet();

/** The context of its parent in which each frame has been named. @type {WeakMap<Frame, unknown>} */
const named = new WeakMap();

/** @param {Session} session that of a page, or of a frame in another process */
export function installWatchers(session) {
  for (const script of [
    { source: scripts.timers },
    { source: scripts.watch, worldName: UTILITY_WORLD_NAME },
  ]) {
    session
      .send("Page.addScriptToEvaluateOnNewDocument", { ...script, runImmediately: true })
      .catch(() => {});
  }
}

/** @param {Realm} realm */
function contextOf({ context }) {
  if (!context) {
    throw new Error("The frame has no document yet.");
  }
  return context;
}

/**
 * @param {Frame} frame
 * @param {Realm} realm
 * @param {string} expression
 * @param {Partial<import("puppeteer-core").Protocol.Runtime.EvaluateRequest>} [options]
 */
async function evaluate(frame, realm, expression, options) {
  const { result, exceptionDetails } = await frame.client.send("Runtime.evaluate", {
    expression,
    contextId: contextOf(realm).id,
    objectGroup: OWN_GROUP,
    returnByValue: true,
    silent: true,
    ...options,
  });
  if (exceptionDetails) {
    throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  }
  return result;
}

/**
 * @param {Frame} frame
 * @param {keyof typeof import("./page/reader.js")} name
 * @param {unknown[]} args
 * @param {boolean} returnByValue
 */
export async function callReader(frame, name, args = [], returnByValue = true) {
  const context = contextOf(frame.isolatedRealm());
  const reader = readers.has(context)
    ? "sunabaReader"
    : `(globalThis.sunabaReader??=${scripts.reader})`;
  readers.add(context);
  return evaluate(frame, frame.isolatedRealm(), `${reader}.${name}(...${JSON.stringify(args)})`, {
    returnByValue,
  }).catch((error) => {
    readers.delete(context);
    throw error;
  });
}

/**
 * Tells the reader which element holds `child`. No script can find that out across origins.
 * @type {(frame: Frame, child: Frame) => Promise<void>}
 */
async function nameFrame(frame, child) {
  const context = contextOf(frame.isolatedRealm());
  const { backendNodeId } = await frame.client.send("DOM.getFrameOwner", { frameId: child._id });
  const { object } = await frame.client.send("DOM.resolveNode", {
    backendNodeId,
    executionContextId: context.id,
  });
  await frame.client.send("Runtime.callFunctionOn", {
    objectId: object.objectId,
    objectGroup: OWN_GROUP,
    functionDeclaration: "function (id) { sunabaReader.frameIds.set(this, id) }",
    arguments: [{ value: child._id }],
  });
  await frame.client.send("Runtime.releaseObject", { objectId: object.objectId ?? "" });
  named.set(child, context);
}

/**
 * The commands are sent together, so this takes one round trip unless the frame has new children.
 * @type {(frame: Frame) => Promise<import("./page/reader.js").Reading>}
 */
export async function readFrame(frame) {
  const { context } = frame.isolatedRealm();
  const unnamed = frame.childFrames().filter((child) => named.get(child) !== context);

  callReader(frame, "listen").catch(() => {});
  if (unnamed.length > 0) {
    await Promise.allSettled(unnamed.map((child) => nameFrame(frame, child)));
  }
  evaluate(frame, frame.mainRealm(), `${scripts.handlers}.announce(getEventListeners)`, {
    includeCommandLineAPI: true,
  }).catch(() => {});
  return JSON.parse((await callReader(frame, "read")).value);
}

/**
 * Whether the frame is still loading, or has a short timer pending, for what the script did.
 * @type {(frame: Frame, actions: object) => Promise<boolean>}
 */
export async function isBusy(frame, actions) {
  const expression = `window[Symbol.for("sunaba.isBusy")]?.(${JSON.stringify(actions)})`;
  return (await evaluate(frame, frame.mainRealm(), expression)).value === true;
}
