import * as all from "unenv/node/internal/http2/constants";

export const constants = { ...all };
