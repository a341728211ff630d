import assert from "node:assert/strict";
import { inspect } from "node:util";

export const metadata = {
  name: "split_bill",
  description: "Shares trip costs to the cent and checks that the books balance",
};

class Money {
  constructor(cents) {
    this.cents = cents;
  }
  toString() {
    return (Number(this.cents) / 100).toFixed(2);
  }
  [inspect.custom]() {
    return `Money<${this}>`;
  }
}

export async function main({
  paid = { "room 1": 10000, "room 2": 2551, "room 3": 0 },
  receiptsTotal = 12500,
} = {}) {
  const entries = Object.entries(paid);
  const total = entries.reduce((sum, [, cents]) => sum + BigInt(cents), 0n);
  const count = BigInt(entries.length);
  const balances = new Map(
    entries.map(([who, cents], i) => [
      who,
      new Money(BigInt(cents) - total / count - (i < total % count ? 1n : 0n)),
    ]),
  );
  assert.equal(
    balances.values().reduce((sum, m) => sum + m.cents, 0n),
    0n,
  );
  let warning;
  try {
    assert.deepEqual({ total: Number(total) }, { total: receiptsTotal }, "The receipts differ");
  } catch ({ code, operator, actual, expected }) {
    warning = { code, operator, actual, expected };
  }
  console.log("%d cents among %i rooms: %O", total, entries.length, balances);
  return { balances: [...balances].map(([who, money]) => `${who}: ${money}`), warning };
}
