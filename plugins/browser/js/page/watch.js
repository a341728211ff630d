// Runs in each document before its own scripts, in the isolated world. It notes the secret fields
// before a "show password" button can change them.

import { getSecretFields } from "./secret-fields.js";

const secrets = getSecretFields();

/** @param {Event} event */
function onEvent(event) {
  for (const root of event.composedPath()) {
    if (root instanceof Document || root instanceof ShadowRoot) {
      secrets.inspect(root.querySelectorAll("input"));
    }
  }
}

/** @param {Event} event */
function onTyping(event) {
  const [target] = event.composedPath();
  if (target instanceof HTMLInputElement) {
    secrets.inspect([target]);
  }
}

function listen() {
  addEventListener("pointerdown", onEvent, true);
  addEventListener("click", onEvent, true);
  addEventListener("beforeinput", onTyping, true);
  addEventListener("input", onTyping, true);
}

listen();

// page.setContent() keeps the document, but removes its content and all listeners.
new MutationObserver(listen).observe(document, { childList: true });

new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) {
    if (target instanceof HTMLInputElement && oldValue?.toLowerCase() === "password") {
      secrets.add(target);
    }
  }
}).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
