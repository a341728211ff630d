export const metadata = {
  name: "stock_alerts",
  description: "Applies stock movements and raises reorder alerts",
};

class Stock extends EventTarget {
  levels = new Map();
  move(sku, change) {
    const detail = { sku, level: (this.levels.get(sku) ?? 0) + change };
    if (this.dispatchEvent(new CustomEvent("move", { detail, cancelable: true }))) {
      this.levels.set(sku, detail.level);
    }
  }
}

export async function main({
  moves = [
    ["tea", 10],
    ["mugs", 4],
    ["tea", -8],
    ["mugs", -9],
    ["mugs", -3],
  ],
  minimum = 3,
} = {}) {
  const stock = new Stock();
  const low = new Set();
  stock.addEventListener("move", (event) => {
    if (event.detail.level < 0) {
      console.error("Refused %s: %j", event.type, event.detail);
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  });
  stock.addEventListener("move", {
    handleEvent: ({ detail }) => detail.level < minimum && low.add(detail.sku),
  });
  stock.addEventListener("move", () => console.info("Stocktake began"), { once: true });
  moves.forEach((move) => stock.move(...move));
  console.log(stock.levels, low);
  return {
    levels: Object.fromEntries(stock.levels),
    alert: `Reorder ${new Intl.ListFormat("en").format(low)}`,
  };
}
