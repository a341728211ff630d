import { timerGlobals } from "../runtime/timers.js";
import promises from "./timers-promises.js";

export const { clearImmediate, clearInterval, clearTimeout } = timerGlobals;
export const { setImmediate, setInterval, setTimeout } = timerGlobals;
export { promises };

export default {
  ...{ clearImmediate, clearInterval, clearTimeout },
  ...{ promises, setImmediate, setInterval, setTimeout },
};
