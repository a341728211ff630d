// Try: sunaba files share ~/Pictures/trip trip
//      sunaba run examples/shrink-photos.mjs --args '{"folder": "/Shared/trip"}'

import { readdir } from "node:fs/promises";
import { archive, image, tool } from "@deeptask/sandbox";

export const metadata = {
  name: "shrink_photos",
  description: "Makes a ZIP of small JPEG copies of a folder of photos, without their locations",
  fsWriteEnabled: true,
  inputSchema: {
    properties: {
      folder: { type: "string" },
      size: { type: "integer", default: 1600, description: "Of the longer side, in pixels" },
      output: { type: "string", default: "/Documents/photos.zip" },
    },
    required: ["folder"],
  },
};

/** @param {{folder: string, size: number, output: string}} input */
export async function main({ folder, size, output }) {
  const names = (await readdir(folder)).filter((name) =>
    /^[^.].*\.(jpe?g|png|heic|webp)$/i.test(name),
  );
  const copies = `/Temp/${tool.self.taskId}/photos`;
  const results = await Promise.all(
    names.map((name) =>
      image.resize({
        input: `${folder}/${name}`,
        output: `${copies}/${/\.jpe?g$/i.test(name) ? name : `${name}.jpg`}`,
        width: size,
        height: size,
      }),
    ),
  );

  const failed = names.filter((name, i) => results[i].isError);
  if (failed.length === names.length) {
    throw new Error(`${folder} holds no photo that can be read.`);
  }
  const { isError, message } = await archive.compress({ inputs: [copies], output });
  if (isError) {
    throw new Error(message);
  }
  return { output, photos: names.length - failed.length, failed };
}
