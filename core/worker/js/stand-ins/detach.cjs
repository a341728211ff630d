// Replaces core-js's way to detach an ArrayBuffer, which needs a MessageChannel.

const { native } = require("../runtime/native.js");

module.exports = Object.assign((/** @type {ArrayBuffer} */ buffer) => native.detach(buffer), {
  isSupported: () => true,
});
