import _ from "lodash-es";
import Papa from "papaparse";
import { getQuarter, parse } from "date-fns";

export const metadata = {
  name: "sales_pivot",
  description: "Pivots sales by region and quarter",
};

const sample = `region,day,amount
north east,15.01.2025,1200.5
south,20.02.2025,800
north east,03.04.2025,15300
south,30.06.2025,2200.25
south,01.03.2025,150`;

export async function main({ csv = sample } = {}) {
  const { data } = Papa.parse(csv, { header: true, dynamicTyping: { amount: true } });
  const quarter = (row) => `Q${getQuarter(parse(row.day, "dd.MM.yyyy", new Date(0)))}`;
  const pivot = _.mapValues(
    _.groupBy(data, (row) => _.startCase(row.region)),
    (rows) => _.mapValues(_.groupBy(rows, quarter), (group) => _.sumBy(group, "amount")),
  );
  console.table(pivot);
  const best = _.maxBy(data, "amount");
  const headline = _.template("<%= region %> sold <%- amount %> in one day")({
    region: _.capitalize(best.region),
    amount: best.amount.toLocaleString("en", { notation: "compact", compactDisplay: "long" }),
  });
  return { pivot, headline, top: _.map(_.take(_.orderBy(data, ["amount"], ["desc"]), 3), "day") };
}
