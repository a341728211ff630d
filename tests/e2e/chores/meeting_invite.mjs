import { createHash } from "crypto";

export const metadata = {
  name: "meeting_invite",
  description: "Writes an iCalendar invitation and shows its time in several zones",
};

const stamp = (date) => date.toISOString().replace(/[-:]|\.\d+/g, "");

export async function main({
  title = "Budget review; part 2, final",
  start = "March 10, 2025 9:30 AM",
  minutes = 45,
  zones = ["Europe/Berlin", "Asia/Tokyo", "Asia/Kolkata", "America/Los_Angeles"],
} = {}) {
  const from = new Date(start);
  const to = new Date(from);
  to.setMinutes(to.getMinutes() + minutes);
  const uid = createHash("sha1")
    .update(title + start)
    .digest("hex")
    .slice(0, 16);
  const ics = [
    "BEGIN:VEVENT",
    `UID:${uid}@example.com`,
    `DTSTART:${stamp(from)}`,
    `DTEND:${stamp(to)}`,
    `SUMMARY:${title.replace(/[;,\\]/g, "\\$&")}`,
    "END:VEVENT",
  ].join("\r\n");
  const local = zones.map((timeZone) => {
    const parts = new Intl.DateTimeFormat("en-US", {
      timeZone,
      weekday: "short",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
      timeZoneName: "longOffset",
    }).formatToParts(from);
    return Object.fromEntries(
      parts.filter((p) => p.type !== "literal").map((p) => [p.type, p.value]),
    );
  });
  return { ics, local, header: from.toUTCString(), offset: from.getTimezoneOffset() };
}
