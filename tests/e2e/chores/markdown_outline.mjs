import { Marked } from "marked";

export const metadata = {
  name: "markdown_outline",
  description: "Renders Markdown with anchors and lists its headings and open tasks",
};

const sample = `# Moving day

## Before *Friday*

- [x] Book a van
- [ ] Label the **boxes**

| Room | Boxes |
|:--|--:|
| Kitchen | 12 |

See https://example.com/checklist. It takes ~~two~~ three days.`;

export async function main({ markdown = sample } = {}) {
  const outline = [];
  const open = [];
  const marked = new Marked({
    walkTokens(token) {
      if (token.type === "list_item" && token.task && !token.checked) {
        open.push(token.text);
      }
    },
    renderer: {
      heading({ tokens, depth, text }) {
        const id = text.toLowerCase().match(/\w+/g).join("-");
        outline.push({ depth, id });
        return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
    },
  });
  const html = await marked.parse(markdown, { async: true });
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(
    markdown.split("\n").at(-1),
  );
  return { html, outline, open, closing: Array.from(sentences, (s) => s.segment) };
}
