import { z } from "zod";

export const metadata = {
  name: "invoice_totals",
  description: "Validates invoice lines and totals them by tax rate",
};

const Line = z.object({
  item: z.string().trim().min(1),
  quantity: z.coerce.number().int().positive(),
  cents: z.int().nonnegative(),
  rate: z.literal([0, 7, 19]).default(19),
});

export async function main({
  lines = [
    { item: " Desk ", quantity: "2", cents: 24950 },
    { item: "Manual", quantity: 3, cents: 1299, rate: 7 },
    { item: "", quantity: -1, cents: 1.5 },
    { item: "Lamp", quantity: 1, cents: 4500 },
  ],
} = {}) {
  const parsed = lines.map((line) => Line.safeParse(line));
  const good = parsed.filter((p) => p.success).map((p) => p.data);
  const money = new Intl.NumberFormat("de-DE", { style: "currency", currency: "EUR" });
  const taxes = Object.entries(Object.groupBy(good, (l) => l.rate)).map(([rate, group]) => {
    const net = group.reduce((sum, l) => sum + l.quantity * l.cents, 0);
    return {
      rate: Number(rate),
      net: money.format(net / 100),
      tax: money.format(Math.round((net * rate) / 100) / 100),
    };
  });
  console.table(good);
  return {
    taxes,
    rejected: parsed.filter((p) => p.error).map((p) => z.flattenError(p.error).fieldErrors),
  };
}
