import {
  addWeeks,
  differenceInHours,
  eachWeekOfInterval,
  format,
  formatISO,
  getISOWeek,
  intervalToDuration,
  formatDuration,
  parseISO,
  setHours,
} from "date-fns";

export const metadata = {
  name: "on_call_rota",
  description: "Plans weekly on-call shifts over a daylight saving change",
};

export async function main({
  from = "2025-10-20",
  to = "2025-11-16",
  teams = ["Red", "Green", "Blue"],
} = {}) {
  const interval = { start: parseISO(from), end: parseISO(to) };
  const shifts = eachWeekOfInterval(interval, { weekStartsOn: 1 }).map((monday, i) => {
    const start = setHours(monday, 9);
    return {
      week: getISOWeek(start),
      team: teams[i % teams.length],
      label: format(start, "EEE, MMM do 'at' h a"),
      start: formatISO(start),
      hours: differenceInHours(addWeeks(start, 1), start),
    };
  });
  console.table(shifts, ["week", "team", "hours"]);
  return { shifts, span: formatDuration(intervalToDuration(interval)) };
}
