import YAML from "yaml";

export const metadata = {
  name: "compose_bump",
  description: "Changes image tags in a Compose file and keeps its comments",
};

const sample = `# Staging stack
x-base: &base
  restart: always
services:
  web:
    <<: *base
    image: registry.example.com/web:1.4.2 # pinned
    ports: ["80:8080"]
  cache:
    image: 'redis:7.0'
`;

export async function main({ text = sample, tags = { web: "1.5.0", cache: "7.4" } } = {}) {
  const doc = YAML.parseDocument(text, { merge: true });
  const changes = [];
  for (const [service, tag] of Object.entries(tags)) {
    const node = doc.getIn(["services", service, "image"], true);
    const before = node.value;
    node.value = before.replace(/(?<=:)[^:]+$/, tag);
    changes.push(`${before} -> ${node.value}`);
  }
  console.dir(doc.toJS(), { depth: null });
  return { changes, text: String(doc), web: doc.toJS().services.web };
}
