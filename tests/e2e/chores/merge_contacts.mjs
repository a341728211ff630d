export const metadata = {
  name: "merge_contacts",
  description: "Merges vCards that share an address and sorts them by name",
};

class Contact {
  emails = new Set();
  phones = new Set();
  constructor(name) {
    this.name = name;
  }
}

export async function main({
  cards = [
    "FN:Office 10\nEMAIL:Ten@example.com\nTEL:(212) 555-0110",
    "FN:Équipe 2\nEMAIL;TYPE=work:two@example.com",
    "FN:Tenth office\nEMAIL:ten@example.com\nEMAIL:desk@example.com\nTEL:212.555.0111",
    "FN:office 9\nEMAIL:nine@example.com",
  ],
} = {}) {
  const book = [];
  for (const card of cards) {
    const fields = card
      .matchAll(/^(?<key>\w+)[^:]*:(?<value>.*)$/gm)
      .map((m) => m.groups)
      .toArray();
    const values = (key) => fields.filter((f) => f.key === key).map((f) => f.value);
    const emails = new Set(values("EMAIL").map((e) => e.toLowerCase()));
    let contact = book.find((c) => !c.emails.isDisjointFrom(emails));
    if (!contact) {
      book.push((contact = new Contact(values("FN")[0])));
    }
    contact.emails = contact.emails.union(emails);
    values("TEL").forEach((tel) => contact.phones.add(`+1${tel.replace(/\D/g, "")}`));
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sorted = book.toSorted((a, b) => compare(a.name, b.name));
  console.log(sorted);
  return { contacts: sorted.map((c) => [c.name, ...c.emails, ...c.phones]) };
}
