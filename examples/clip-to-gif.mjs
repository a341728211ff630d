// Try: sunaba files put demo.mp4 /Videos
//      sunaba run examples/clip-to-gif.mjs --args '{"input": "/Videos/demo.mp4", "start": "0:05", "end": "0:09"}'

import { video } from "@deeptask/sandbox";

export const metadata = {
  name: "clip_to_gif",
  description: "Makes a GIF of part of a screen recording, for a bug report",
  fsWriteEnabled: true,
  inputSchema: {
    properties: {
      input: { type: "string" },
      start: { type: ["string", "number"] },
      end: { type: ["string", "number"] },
      output: { type: "string", default: "/Images/clip.gif" },
    },
    required: ["input"],
  },
};

/** @param {{input: string, start?: string | number, end?: string | number, output: string}} input */
export async function main({ input, start, end, output }) {
  const { data, isError, message } = await video.toGif({ input, start, end, output, width: 640 });
  if (isError) {
    throw new Error(message);
  }
  return { output, frames: data.frames };
}
