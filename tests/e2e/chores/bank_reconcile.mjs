import Papa from "papaparse";
import { differenceBy, keyBy, round, sumBy } from "lodash-es";

export const metadata = {
  name: "bank_reconcile",
  description: "Matches a bank statement against the ledger",
};

export async function main({
  statement = 'Ref;Date;Amount;Memo\nA1;1/15/2025;-42.10;"Paper; toner"\nA2;Jan 17 2025;1200;Deposit\nA4;2025/01/20;-9.99;Fee\n\n',
  ledger = [
    { ref: "A1", amount: -41.2 },
    { ref: "A2", amount: 1200 },
    { ref: "A3", amount: -300 },
  ],
} = {}) {
  const { data, meta } = Papa.parse(statement, {
    header: true,
    dynamicTyping: true,
    skipEmptyLines: true,
    transformHeader: (h) => h.toLowerCase(),
  });
  const booked = keyBy(ledger, "ref");
  const mismatches = data
    .filter((row) => booked[row.ref] && booked[row.ref].amount !== row.amount)
    .map((row) => ({
      ...row,
      date: new Date(row.date).toDateString(),
      gap: round(row.amount - booked[row.ref].amount, 2),
    }));
  return {
    delimiter: meta.delimiter,
    balance: round(sumBy(data, "amount"), 2),
    unbooked: differenceBy(data, ledger, "ref"),
    uncleared: differenceBy(ledger, data, "ref"),
    review: Papa.unparse(mismatches, { quotes: true }),
  };
}
