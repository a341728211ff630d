// @deeptask/sandbox

import { self } from "../runtime/script.js";
import { emit } from "../runtime/step.js";

export const tool = {
  self,

  /**
   * @param {number} done
   * @param {number} [total]
   * @param {string} [message]
   */
  progress(done, total, message) {
    if (!Number.isFinite(done)) {
      throw new TypeError("tool.progress(done, total?, message?) takes a number first");
    }
    emit("progress", { progress: done, total, message });
  },
};
