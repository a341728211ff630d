export const metadata = {
  name: "due_reminders",
  description: "Words reminders for tasks whose dates were typed loosely",
};

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const ordinal = new Intl.PluralRules("en", { type: "ordinal" });
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

export async function main({
  today = "2025-06-02T08:00",
  tasks = {
    rent: "6/1/25",
    dentist: "Tuesday, June 3, 2025 2:15 PM",
    passport: "22 Aug 2025",
    taxes: "Mon, 16 Jun 2025 17:00:00 EDT",
    insurance: "2025-6-23",
    gym: "whenever",
  },
} = {}) {
  const midnight = (text) => new Date(text).setHours(0, 0, 0, 0);
  const { dated = [], unclear = [] } = Object.groupBy(Object.entries(tasks), ([, text]) =>
    Number.isNaN(Date.parse(text)) ? "unclear" : "dated",
  );
  const reminders = dated
    .toSorted((a, b) => new Date(a[1]) - new Date(b[1]))
    .map(([task, text]) => {
      const days = Math.round((midnight(text) - midnight(today)) / 864e5);
      const day = new Date(text).getDate();
      const when =
        days > 45 ? relative.format(Math.round(days / 30), "month") : relative.format(days, "day");
      return `${task}: ${when} (the ${day}${SUFFIXES[ordinal.select(day)]})`;
    });
  return { reminders, unclear: unclear.map(([task]) => task) };
}
