// PDFs written by hand, so that each has exactly what a test is about.

/** A file of `objects`, which are numbered from 1. The first is the catalog. */
function pdfOf(objects, trailer = "") {
  let file = "%PDF-1.7\n";
  const offsets = objects.map((body, i) => {
    const entry = `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${i + 1} 0 obj\n${body}\nendobj\n`;
    return entry;
  });
  const size = objects.length + 1;
  const end = `trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}`;
  return Buffer.from(
    `${file}xref\n0 ${size}\n0000000000 65535 f \n${offsets.join("")}${end}\n%%EOF\n`,
    "latin1",
  );
}

export const stream = (data, keys = "") =>
  `<< /Length ${data.length} ${keys} >>\nstream\n${data}\nendstream`;

export const text = (x, y, words, size = 11) => `BT /F ${size} Tf ${x} ${y} Td (${words}) Tj ET\n`;

/**
 * Each page is its content, or `{ content, keys }`. In any of them, `@p2` refers to the second
 * page and `@name` to `objects.name`.
 */
export function pagesOf(pages, { catalog = "", trailer = "", resources = "", objects = {} } = {}) {
  const names = [...pages.map((_, i) => `p${i + 1}`), ...Object.keys(objects)];
  const numbers = new Map(names.map((name, i) => [name, i + 4]));
  const link = (body) => body.replace(/@(\w+)/g, (_, name) => `${numbers.get(name)} 0 R`);
  const kids = pages.map((_, i) => `@p${i + 1}`).join(" ");
  const all = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} /MediaBox [0 0 595 842]
      /Resources << /Font << /F 3 0 R >> ${resources} >> >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages.map(
      ({ keys = "" }, i) =>
        `<< /Type /Page /Parent 2 0 R /Contents ${names.length + 4 + i} 0 R ${keys} >>`,
    ),
    ...Object.values(objects),
    ...pages.map((page) => stream(page.content ?? page)),
  ];
  return pdfOf(all.map(link), trailer);
}

export const numbered = (count, word = "Page", options = {}) =>
  pagesOf(
    Array.from({ length: count }, (_, i) => text(72, 760, `${word} ${i + 1}`)),
    options,
  );

const widget = (y, keys, width = 200, height = 20) =>
  `<< /Type /Annot /Subtype /Widget /F 4 /Rect [72 ${y} ${72 + width} ${y + height}]
    /MK << /BC [0] /BG [0.95 0.95 1] >> ${keys} >>`;
const button = (y, state, keys) =>
  widget(y, `/AS /Off /AP << /N << /${state} @on /Off @off >> >> ${keys}`, 20);

/** Every type of field, with a link by name and a bookmark to its second page. */
export const form = (word) =>
  pagesOf(
    [
      {
        content: text(72, 790, `${word} 1`),
        keys: "/Annots [@name @notes @code @agree @small @large @city @tags @id @link]",
      },
      { content: text(72, 790, `${word} 2`), keys: "/Annots [@secret]" },
    ],
    {
      catalog: `/AcroForm << /DA (/Helv 0 Tf 0 0 0.5 rg) /DR << /Font << /Helv 3 0 R >> >>
          /Fields [@person @notes @code @agree @size @city @tags @id] /NeedAppearances true >>
        /Names << /Dests << /Names [(end) [@p2 /Fit]] >> >> /Outlines @outlines`,
      objects: {
        person: "<< /T (person) /FT /Tx /Kids [@name @secret] >>",
        name: widget(750, "/T (name) /Parent @person"),
        secret: widget(750, "/T (secret) /Parent @person /V (hunter2)"),
        notes: widget(680, "/T (notes) /FT /Tx /Ff 4096", 200, 60),
        code: widget(650, "/T (code) /FT /Tx /Ff 16777216 /MaxLen 7"),
        agree: button(620, "Ja", "/T (agree) /FT /Btn"),
        size: "<< /T (size) /FT /Btn /Ff 32768 /Kids [@small @large] >>",
        small: button(590, "S", "/Parent @size"),
        large: button(560, "L", "/Parent @size"),
        city: widget(530, "/T (city) /FT /Ch /Ff 131072 /Opt [[(13) (Tokyo)] (Osaka)] /Q 2"),
        tags: widget(480, "/T (tags) /FT /Ch /Ff 2097152 /Opt [(a) (b) (c)]", 200, 40),
        id: widget(450, "/T (id) /FT /Tx /Ff 1 /V (A-17)"),
        on: stream("4 4 12 12 re f", "/Subtype /Form /BBox [0 0 20 20]"),
        off: stream("1 1 18 18 re S", "/Subtype /Form /BBox [0 0 20 20]"),
        link: "<< /Subtype /Link /Rect [72 785 150 802] /A << /S /GoTo /D (end) >> >>",
        outlines: "<< /First @mark /Last @mark /Count 1 >>",
        mark: `<< /Title (${word}) /Parent @outlines /Dest (end) >>`,
      },
    },
  );
