import util from "util";

export const metadata = {
  name: "packing_list_history",
  description: "Edits a packing list with undo and records what changed",
};

export async function main({
  items = ["socks", "charger", "map"],
  leaving = "2025-07-04T06:00",
} = {}) {
  let state = {
    items,
    leaving: new Date(leaving),
    bags: new Map([["cabin", new Set(["passport"])]]),
  };
  const history = [];
  const changed = [];
  const edit = (change) => {
    history.push(structuredClone(state));
    change(
      new Proxy(state, {
        set(target, key, value) {
          changed.push(key);
          return Reflect.set(target, key, value);
        },
      }),
    );
  };
  edit((s) => (s.items = s.items.with(-1, "guidebook")));
  edit((s) => s.bags.get("cabin").add("tickets"));
  edit((s) => (s.items = s.items.toSpliced(0, 2).toReversed()));
  state = history.pop();
  let unsaved;
  try {
    structuredClone({ ...state, onSave() {} });
  } catch (error) {
    unsaved = [error.name, error.code];
  }
  console.dir(state, { depth: 1, sorted: true });
  return {
    changed,
    differing: Object.keys(state).filter(
      (key) => !util.isDeepStrictEqual(state[key], history[0][key]),
    ),
    view: util.inspect(state, { compact: false }),
    unsaved,
  };
}
