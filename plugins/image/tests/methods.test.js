// What each method does to the pixels.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { until } from "../../../tests/e2e/support/home.js";
import * as support from "./support.js";

const { ANIMATION, BLACK, BLUE, CLEAR, LIME, QUARTERS, RED, WHITE, YELLOW, client } = support;
const { imageTool, look, magick, near, refuse, shows, showsQuarters, succeed } = support;

magick(`${QUARTERS} -type TrueColor -write q.jpg q.png`);
magick("-size 20x20 xc:white -write white.png -size 400x200 xc:gray50 -delete 0 grey.png");
magick(`${ANIMATION} moving.gif`);

/** Calls `method` on q.png for each member of `cases`, whose name is that of the output. */
const edit = (method, cases, input = "q.png") =>
  succeed(
    ...Object.entries(cases).map(([name, options]) => [
      method,
      { input, output: `${name}.png`, ...options },
    ]),
  );

test("resize fits as asked", async () => {
  const box = { width: 40, height: 40 };
  await edit("resize", {
    inside: box,
    small: { width: 600 },
    grown: { height: 160, enlarge: true },
    fill: { ...box, fit: "fill" },
    cover: { width: 20, height: 40, fit: "cover", position: "east" },
    uncovered: { width: 100, height: 200, fit: "cover", enlarge: false },
    contain: { ...box, fit: "contain" },
    padded: { ...box, fit: "contain", position: "north", background: { r: 0, g: 0, b: 0 } },
  });
  showsQuarters("inside.png", [40, 27]);
  showsQuarters("small.png", [120, 80]);
  showsQuarters("grown.png", [240, 160]);
  showsQuarters("fill.png", [40, 40]);
  showsQuarters("cover.png", [20, 40], [LIME, LIME, YELLOW, YELLOW]);
  showsQuarters("uncovered.png", [100, 80]);
  shows("contain.png", [40, 40], [5, 2, CLEAR], [5, 10, RED], [5, 37, CLEAR]);
  shows("padded.png", [40, 40], [5, 2, RED], [5, 37, [...BLACK, 255]]);
});

test("resize gives the exact size, from any size and decoder", async () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 400 }));
  const sizes = fc.record({ width: side, height: side });
  const cases = fc.sample(
    fc.tuple(
      sizes,
      sizes,
      fc.constantFrom("fill", "cover", "contain"),
      fc.constantFrom("jpg", "webp", "png"),
    ),
    { seed: 1, numRuns: 40 },
  );
  await succeed(
    ...cases.flatMap(([from, to, fit, format], i) => [
      ["resize", { input: "white.png", output: `from.${format}`, fit: "fill", ...from }],
      [
        "resize",
        { input: `from.${format}`, output: `to${i}.png`, fit, background: "white", ...to },
      ],
    ]),
  );
  assert.equal(
    magick(`${cases.map((_, i) => `to${i}.png`).join(" ")} -format %wx%h:%[fx:minima>0.98], info:`),
    cases.map(([, { width, height }]) => `${width}x${height}:1,`).join(""),
  );
});

test("crop, rotate and flip move pixels", async () => {
  await edit("crop", { crop: { left: 60, top: 20, width: 60, height: 40 } });
  await edit("rotate", { right: { angle: 90 }, left: { angle: -90 }, tilted: { angle: 30 } });
  await edit("flip", { mirror: { direction: "horizontal" }, over: { direction: "vertical" } });
  showsQuarters("crop.png", [60, 40], [LIME, LIME, YELLOW, YELLOW]);
  showsQuarters("right.png", [80, 120], [BLUE, RED, YELLOW, LIME]);
  showsQuarters("left.png", [80, 120], [LIME, YELLOW, RED, BLUE]);
  shows("tilted.png", [144, 129], [2, 2, CLEAR], [45, 15, [...RED, 255]], [100, 115, YELLOW]);
  showsQuarters("mirror.png", [120, 80], [LIME, RED, YELLOW, BLUE]);
  showsQuarters("over.png", [120, 80], [BLUE, YELLOW, RED, LIME]);
});

test("adjust changes tone and sharpness, and leaves alpha", async () => {
  magick("-size 20x20 xc:rgba(200,100,50,0.5) xc:rgba(100,50,25,0.5) +append tone.png");
  await edit(
    "adjust",
    {
      dim: { brightness: 0.5 },
      hard: { contrast: 1.5 },
      pale: { saturation: 0.5 },
      mono: { grayscale: true },
      soft: { blur: 3 },
      crisp: { sharpen: true },
    },
    "tone.png",
  );
  const pixel = (name, x = 2) => look(`${name}.png`)[0].pixel(x, 10);
  near(pixel("dim"), [100, 50, 25, 128], "brightness", 1);
  near(pixel("hard"), [236, 86, 11, 128], "contrast", 1);
  near(pixel("pale"), [159, 109, 84, 128], "saturation", 1);
  near(pixel("mono"), [118, 118, 118, 128], "grayscale", 1);
  near(pixel("soft"), [200, 100, 50, 128], "away from a blurred edge", 1);
  near(pixel("soft", 19), [157, 78, 39, 128], "at a blurred edge", 3);
  near(pixel("crisp"), [200, 100, 50, 128], "away from a sharpened edge", 2);
  assert.ok(pixel("crisp", 19)[0] > 205 && pixel("crisp", 20)[0] < 95);
});

test("a wide blur is as ImageMagick's", async () => {
  magick("q.png -sample 500% -write wide.png -blur 0x20 expected.png");
  await edit("adjust", { wide: { blur: 20 } }, "wide.png");
  const [[actual], [expected]] = [look("wide.png"), look("expected.png")];
  for (const x of [0, 270, 290, 300, 310, 330, 599]) {
    near(actual.pixel(x, x >> 1), expected.pixel(x, x >> 1), `at ${x}`);
  }
});

test("composite places, fades, tiles and masks", async () => {
  const input = "white.png";
  await edit("composite", {
    laid: {
      overlays: [
        { input, left: -10, top: 5 },
        { input, gravity: "southeast", opacity: 0.5, width: 10 },
      ],
    },
    tiled: { overlays: [{ input, tile: true, blend: "difference" }] },
    masked: { overlays: [{ input, blend: "dest-in" }] },
  });
  shows("laid.png", [120, 80], [9, 5, WHITE], [10, 5, RED], [110, 70, [255, 255, 128]]);
  shows("laid.png", [120, 80], [109, 70, YELLOW]);
  shows("tiled.png", [120, 80], [0, 0, [0, 255, 255]], [119, 79, BLUE]);
  shows("masked.png", [120, 80], [5, 5, CLEAR], [55, 35, [...RED, 255]]);
});

test("overlays may lie anywhere on a tall photo, which is read only once", async () => {
  magick("-size 400x3000 xc:black tall.jpg");
  const overlays = [{ left: 77, top: 333 }, { tile: true, opacity: 0 }, { gravity: "south" }].map(
    (place) => ({ input: "grey.png", ...place }),
  );
  await edit("composite", { tall: { overlays } }, "tall.jpg");
  shows("tall.png", [400, 3000], [76, 333, BLACK], [77, 333, [127]], [0, 2999, [127]]);
});

test("a watermark's text is drawn as it is typed", async () => {
  const plain = { fontSize: 20, opacity: 1 };
  await edit(
    "watermark",
    {
      word: { text: "x", ...plain },
      markup: { text: "<b>x</b> &", ...plain },
      east: { text: "東京", ...plain },
      west: { text: "大阪", ...plain },
      long: { text: "All rights reserved. ".repeat(40), fontSize: 90 },
      logo: { image: "q.png", gravity: "northwest", opacity: 1, margin: 0 },
    },
    "grey.png",
  );
  const ink = (name) => magick(`${name}.png -format %@ info:`).match(/\d+/g).map(Number);
  const [width, height, left, top] = ink("word");
  near([left + width, top + height], [395, 195], "the corner of the text", 3);
  assert.ok(ink("markup")[0] > 6 * width);
  near(ink("east"), [41, 20], "two full-width characters", 3);
  assert.notDeepEqual(look("east.png")[0].data, look("west.png")[0].data);
  assert.ok(ink("long")[0] <= 390 && ink("long")[1] <= 190 && ink("long")[1] > 100);
  shows("logo.png", [400, 200], [5, 5, RED], [70, 45, YELLOW], [80, 45, [127, 127, 127]]);
});

test("join makes a grid", async () => {
  const inputs = ["q.png", "white.png", "q.jpg"];
  await succeed(
    ["join", { inputs, output: "row.png" }],
    ["join", { inputs: ["row.png"], output: "backed.png", background: "blue" }],
    ["join", { inputs, output: "grid.png", columns: 2, gap: 4, width: 60, background: "#000" }],
  );
  shows("row.png", [260, 80], [5, 5, RED], [130, 5, CLEAR], [130, 40, WHITE], [255, 75, YELLOW]);
  shows("backed.png", [260, 80], [130, 5, [...BLUE, 255]]);
  shows("grid.png", [84, 84], [62, 20, BLACK], [70, 20, WHITE], [5, 50, RED], [70, 70, BLACK]);
});

test("trim keeps a line of one pixel, and a plain image whole", async () => {
  magick("-size 50x40 xc:none ( -size 30x1 xc:black ) -geometry +7+9 -composite line.png");
  magick("q.png -bordercolor white -border 7x3 framed.png");
  await edit("trim", {
    thin: { input: "line.png" },
    unframed: { input: "framed.png" },
    other: { input: "framed.png", color: "black" },
    blank: { input: "white.png" },
  });
  shows("thin.png", [30, 1], [0, 0, [...BLACK, 255]]);
  showsQuarters("unframed.png", [120, 80]);
  shows("other.png", [134, 86]);
  shows("blank.png", [20, 20]);
});

test("stats measures each channel", async () => {
  magick("-size 30x10 xc:rgb(200,10,0) -size 10x10 xc:rgb(0,10,100) +append two.png");
  const [stats] = await succeed(["stats", { input: "two.png" }]);
  assert.deepEqual(stats, {
    channels: [
      { min: 0, max: 200, mean: 150, stdev: Math.sqrt(7500) },
      { min: 10, max: 10, mean: 10, stdev: 0 },
      { min: 0, max: 100, mean: 25, stdev: Math.sqrt(1875) },
    ],
    isOpaque: true,
    dominant: { r: 200, g: 10, b: 0 },
  });
});

test("a pipeline gives what its steps give one by one", async () => {
  const steps = [
    { resize: { width: 90 } },
    { rotate: { angle: 20 } },
    { crop: { left: 5, top: 5, width: 80, height: 70 } },
    { adjust: { saturation: 0.5, blur: 1 } },
    { flip: { direction: "vertical" } },
    { composite: { overlays: [{ input: "white.png" }] } },
    { watermark: { text: "Draft" } },
    { trim: {} },
  ];
  await succeed(
    ["pipeline", { input: "q.png", output: "piped.png", steps }],
    ...steps.map((step, i) => {
      const [[method, options]] = Object.entries(step);
      return [method, { input: i ? "stepped.png" : "q.png", output: "stepped.png", ...options }];
    }),
  );
  assert.ok(look("piped.png")[0].data.equals(look("stepped.png")[0].data));
});

test("an animation keeps its frames, delays and loop through every method", async () => {
  const input = "moving.webp";
  const cases = [
    ["convert", { input }, [60, 40]],
    ["resize", { input, width: 25, height: 31, fit: "cover" }, [25, 31]],
    ["crop", { input, width: 30, height: 35 }, [30, 35]],
    ["rotate", { input, angle: 90 }, [40, 60]],
    ["flip", { input, direction: "vertical" }, [60, 40]],
    ["adjust", { input, blur: 2 }, [60, 40]],
    ["watermark", { input, text: "a" }, [60, 40]],
    ["composite", { input: "white.png", overlays: [{ input, left: 0, top: 0 }] }, [20, 20]],
    ["join", { inputs: [input, "white.png"] }, [80, 40]],
    ["trim", { input, color: "red" }, [60, 40]],
  ];
  await succeed(
    ["convert", { input: "moving.gif", output: input, lossless: true }],
    ...cases.map(([method, options]) => [method, { ...options, output: `${method}.gif` }]),
  );
  for (const [method, , size] of cases) {
    const frames = look(`${method}.gif`);
    [RED, LIME, BLUE].forEach((color, i) => shows(frames[i], size, [1, 1, color]));
    const details = magick(`${method}.gif -verbose info:`);
    assert.equal(details.match(/(?<=Delay: )\d+/g).join(), "20,30,40", method);
    assert.match(details, /Iterations: 3/, method);
  }
});

test("options that cannot be met are refused with the reason", async () => {
  const files = { input: "q.png", output: "never.png" };
  const steps = [{ resize: { width: 60 } }, { crop: { width: 61, height: 9 } }];
  await refuse(
    ["resize", files, /needs width, height or both/],
    ["pipeline", { ...files, steps }, /steps\[1\]: An area of 61×9 .* 60×40/],
    ["pipeline", { ...files, steps: [{ ...steps[0], trim: {} }] }, /must name one method/],
    ["pipeline", { ...files, steps: [{ op: "resize" }] }, /op.*resize/],
    ["rotate", { ...files, angle: 5, background: "blurple" }, /background must be a colour/],
    ["adjust", { ...files, blur: "much" }, /blur must be true, or a sigma/],
    ["watermark", files, /either text or image/],
    ["watermark", { ...files, text: "\u{10fffd}" }, /No installed font .* apt install/],
    ["composite", { ...files, overlays: [{ input: "q.png", left: 120 }] }, /lies outside/],
  );
});

test("a long call reports progress", async () => {
  const source = imageTool(`await image.resize({
    input: "/Documents/q.png", width: 20000, enlarge: true, format: "png" });`);
  const { taskId } = (await client.eval(source, { waitMs: 0 })).structuredContent;
  const progress = await until(async () => {
    const { structuredContent } = await client.call("get_call_tool_result", { taskId, waitMs: 0 });
    return structuredContent.progress;
  }, "progress arrives");
  await client.call("cancel_task", { taskId });
  assert.deepEqual([progress.total, progress.message], [100, "image.resize"]);
});
