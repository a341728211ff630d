// The real window on a screen of its own, driven as a screen reader would drive it.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BUILD, Home, LSAN_OPTIONS, fileTool, tool, until } from "./home.js";
import { Session } from "./session.js";

const matches = (text = "", wanted) =>
  wanted instanceof RegExp ? wanted.test(text) : text === wanted;
const says = ({ name, text }, wanted) => matches(name, wanted) || matches(text, wanted);

/** GTK 4.8 names a button by its label twice over, the first time with the mnemonic. */
const nameOnce = ({ role, name }) =>
  (role === "button" ? name?.replace("_", "") : name)?.replace(/^(.+) \1$/, "$1");

/** How long GTK shows a button as pressed before it acts, and a little more. */
const PRESS_MS = 280;

/** What a screen reader can do nothing with, unless it has a name. */
const CONTROLS = [
  "button",
  "toggle button",
  "switch",
  "check box",
  "text box",
  "search box",
  "tab",
];

export class Desktop {
  #apps = [];
  #unnamed = new Map();
  #choosers = new Set();

  constructor(session) {
    this.session = session;
  }

  /** A screen with a window manager, and no app on it yet. */
  static async open(home, size = "1024x768") {
    const session = await Session.open(home);
    const screen = session.start("Xvfb", [
      "-displayfd",
      "1",
      "-nolisten",
      "tcp",
      "-screen",
      "0",
      `${size}x24`,
      "-noreset",
    ]);
    await until(() => screen.stdout.endsWith("\n"), "the screen is there");
    Object.assign(session.env, {
      DISPLAY: `:${screen.stdout.trim()}`,
      AT_SPI_BUS_ADDRESS: session.address,
      GSK_RENDERER: "cairo",
      GSETTINGS_BACKEND: "memory",
      LANG: "C.UTF-8",
    });
    session.start("openbox");
    session.start("dunst");
    await session.waitFor("org.freedesktop.Notifications");
    session.start("/usr/libexec/at-spi2-registryd");
    await session.waitFor("org.a11y.atspi.Registry");
    return new Desktop(session);
  }

  launch(env = {}, ...args) {
    const app = this.session.start(this.session.home.program("sunaba-desktop"), args, { env });
    this.#apps.push(app);
    return app;
  }

  /** What to launch the app with, for it to speak Japanese. */
  async inJapanese() {
    const folder = this.session.home.scratch;
    await this.session.run("localedef", "-i", "ja_JP", "-f", "UTF-8", `${folder}/ja_JP.UTF-8`);
    return { LOCPATH: folder, LANG: "ja_JP.UTF-8", LSAN_OPTIONS };
  }

  /** GTK's warnings, and each control that has been seen without a name. */
  get complaints() {
    const ours = [...this.#unnamed].filter(([, window]) => !this.#choosers.has(window));
    return [...this.#apps.map((app) => app.stderr), ...ours.map(([text]) => text)].join("");
  }

  #noteUnnamed(elements) {
    // The file chooser is GTK's own, and most desktops put theirs in its place.
    if (elements.some(({ name }) => name === "Other Locations")) {
      this.#choosers.add(elements[0].path);
    }
    elements.forEach(({ role, name }, i) => {
      if (CONTROLS.includes(role) && /^((Gtk|Adw|Sb)[A-Z]\w+)?$/.test(name)) {
        const near = elements.slice(0, i).findLast((it) => it.role === "label")?.name;
        const [window] = elements;
        this.#unnamed.set(
          `In “${window.name}”, a ${role} after “${near}” has no name.\n`,
          window.path,
        );
      }
    });
  }

  /** The elements of the app's newest window, which is a dialog while one is open. */
  async read() {
    const { stdout } = await this.session.run(
      path.join(BUILD, "tests/screen-reader/screen-reader"),
    );
    const elements = JSON.parse(stdout);
    const app = elements.findIndex(({ depth, name }) => depth === 1 && /^sunaba/i.test(name));
    const end = elements.findIndex(({ depth }, i) => i > app && depth === 1);
    const own = app < 0 ? [] : elements.slice(app + 1, end < 0 ? undefined : end);
    const newest = own.slice(own.findLastIndex(({ depth }) => depth === 2));
    this.#noteUnnamed(newest);
    return newest;
  }

  async #until(check, what) {
    let elements = [];
    try {
      return await until(async () => check((elements = await this.read())), what);
    } catch (error) {
      const shown = elements
        .filter(({ name, text }) => text || name)
        .map(({ role, name, text = "" }) => `${role}: ${name} ${text}`);
      throw new Error(`${error.message}\n${shown.join("\n")}\n${this.complaints}`);
    }
  }

  find(roles, name) {
    return this.#until(
      (elements) =>
        elements.find(
          (it) => roles.includes(it.role) && it.sensitive && matches(nameOnce(it), name),
        ),
      `there is a ${roles[0]} named ${name}`,
    );
  }

  shows(text) {
    return this.#until((elements) => elements.find((it) => says(it, text)), `it shows ${text}`);
  }

  hides(text) {
    return this.#until(
      (elements) => elements.length > 0 && !elements.some((it) => says(it, text)),
      `it no longer shows ${text}`,
    );
  }

  async #call({ owner, path }, method, ...args) {
    const { stdout, stderr } = await this.session.call(
      owner,
      path,
      `org.a11y.atspi.${method}`,
      ...args,
    );
    assert.equal(stdout, "(true,)\n", stderr);
  }

  /** GTK 4.8 also lists the buttons of a page that it has not drawn yet, which ignore a press. */
  async #hasSize({ owner, path }) {
    const { stdout } = await this.session.call(owner, path, "org.a11y.atspi.Component.GetSize");
    return !stdout.startsWith("(0,");
  }

  async press(name) {
    const control = await this.find(["button", "toggle button", "tab", "switch"], name);
    if (control.role === "button") {
      await until(() => this.#hasSize(control), `the button ${name} is drawn`);
    }
    await this.#call(control, "Action.DoAction", "0");
    if (control.role.endsWith("button")) {
      await sleep(PRESS_MS);
    }
  }

  async type(name, text) {
    await this.#call(
      await this.find(["text box", "search box"], name),
      "EditableText.SetTextContents",
      JSON.stringify(text),
    );
  }

  key(...keys) {
    return this.session.run("xdotool", "key", ...keys);
  }

  /** Answers an open file chooser. */
  async chooseFile(file) {
    await this.shows("Home");
    const entry = await until(async () => {
      await this.key("ctrl+l");
      return (await this.read()).find(({ role }) => role === "text box");
    }, "the chooser takes a path");
    // Typed key by key, the path would get mixed with the chooser's own completions.
    await this.#call(entry, "EditableText.SetTextContents", JSON.stringify(file));
    await this.shows(file);
    await this.press("Select");
  }

  /** Activates one of the app's actions. */
  async activate(action, target) {
    const { stdout } = await this.session.call(
      "org.freedesktop.DBus",
      "/",
      "org.freedesktop.DBus.ListNames",
    );
    const [id] = stdout.match(/io\.sunaba\.[\w.]+/);
    await this.session.call(
      id,
      `/${id.replaceAll(".", "/")}`,
      "org.freedesktop.Application.ActivateAction",
      action,
      target ? `[<'${target}'>]` : "[]",
      "{}",
    );
  }

  /** Starts a panel that is nothing but a tray, at the top left. Gives the name of the app's icon. */
  async startTray() {
    const watcher = "org.kde.StatusNotifierWatcher";
    const list = (name) => `<property name="${name}" type="array"><value type="int" value="1"/>`;
    this.session.home.file(
      ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml",
      `<channel name="xfce4-panel" version="1.0"><property name="configver" type="int" value="2"/>
      ${list("panels")}<property name="panel-1" type="empty">
        <property name="position" type="string" value="p=6;x=0;y=0"/><property name="position-locked" type="bool" value="true"/>
        ${list("plugin-ids")}</property>
      </property></property>
      <property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property></channel>`,
    );
    this.session.start("sh", ["-c", "exec /usr/lib/*/xfce4/xfconf/xfconfd"]);
    await this.session.waitFor("org.xfce.Xfconf");
    this.session.start("xfce4-panel", ["--disable-wm-check"]);
    const get = ["org.freedesktop.DBus.Properties.Get", watcher, "RegisteredStatusNotifierItems"];
    return until(
      async () =>
        (await this.session.call(watcher, "/StatusNotifierWatcher", ...get)).stdout.match(
          /:1\.\d+/,
        )?.[0],
      "the tray has the icon",
    );
  }

  async hasColor(color, area) {
    const { stdout } = await this.session.run(
      "import",
      "-window",
      "root",
      "-crop",
      area,
      "-depth",
      "8",
      "txt:-",
    );
    return stdout.includes(color);
  }

  /** The tray does not tell screen readers of the menu, so an item is reached by its keys. */
  async chooseFromTray(...keys) {
    await until(async () => {
      await this.key("Escape");
      await this.session.run("xdotool", "mousemove", "14", "14", "click", "3");
      return this.hasColor("#FFFFFF", "4x4+4+44");
    }, "the tray's menu is open");
    await this.key(...keys, "Return");
  }
}

export const SLOW_TOOL = fileTool(
  "console.log('under way'); tool.progress(1, 4, 'First step'); await new Promise((r) => setTimeout(r, 60000));",
  { name: "slow" },
);

/** `work` gets a screen and an assistant. The app must not complain of anything. */
export function testDesktop(name, work) {
  test(name, async (t) => {
    const home = Home.for(t);
    const desktop = await Desktop.open(home);
    await work({ t, home, desktop, client: await home.connect() });
    assert.equal(desktop.complaints, "");
  });
}

/** After a first run, so that the app does not start with its welcome. */
export async function launch(desktop, client) {
  await client.eval(tool("return 1;"));
  const app = desktop.launch();
  await desktop.find(["button"], /^Details: /);
  return app;
}
