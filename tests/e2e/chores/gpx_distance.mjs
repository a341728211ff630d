import { load } from "cheerio";

export const metadata = {
  name: "gpx_distance",
  description: "Measures the legs of a GPX walk",
};

const sample = `<gpx><trk><trkseg>
<trkpt lat="35.6586" lon="139.7454"><ele>18</ele><time>2025-04-05T00:00:00Z</time></trkpt>
<trkpt lat="35.6764" lon="139.7500"><ele>31.5</ele><time>2025-04-05T00:27:30Z</time></trkpt>
<trkpt lat="35.7101" lon="139.8107"><ele>4</ele><time>2025-04-05T01:52:10Z</time></trkpt>
</trkseg></trk></gpx>`;

function haversine(a, b) {
  const h =
    Math.sin((b.lat - a.lat) / 2) ** 2 +
    Math.cos(a.lat) * Math.cos(b.lat) * Math.sin((b.lon - a.lon) / 2) ** 2;
  return 12742 * Math.asin(Math.sqrt(h));
}

export async function main({ gpx = sample } = {}) {
  const $ = load(gpx, { xml: true });
  const points = $("trkseg > trkpt")
    .get()
    .map((el) => ({
      lat: (el.attribs.lat * Math.PI) / 180,
      lon: (el.attribs.lon * Math.PI) / 180,
      height: Number($(el).children("ele").text()),
      time: Date.parse($("time", el).text()),
    }));
  const km = new Intl.NumberFormat("en", {
    style: "unit",
    unit: "kilometer",
    unitDisplay: "long",
    maximumSignificantDigits: 3,
  });
  const legs = points
    .values()
    .drop(1)
    .map((p, i) => ({
      distance: km.format(haversine(points[i], p)),
      climb: p.height - points[i].height,
    }))
    .toArray();
  const minutes = Math.round((points.at(-1).time - points[0].time) / 60000);
  return {
    legs,
    duration: new Intl.DurationFormat("en", { style: "long" }).format({
      hours: Math.floor(minutes / 60),
      minutes: minutes % 60,
    }),
  };
}
