import { defaultOf } from "../runtime/properties.js";
import * as exported from "./stream-web.js";

export * from "../modules/streams.js";
export * from "../modules/text-streams.js";
export const { CompressionStream, DecompressionStream } = Object(globalThis);
export default defaultOf(exported);
