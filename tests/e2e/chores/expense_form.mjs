import { MIMEType } from "node:util";

export const metadata = {
  name: "expense_form",
  description: "Packs an expense claim as a multipart form and reads it back",
};

export async function main({
  purpose = "Taxi & lunch",
  tags = ["travel", "food"],
  receipt = "item,amount\nタクシー,2400\n",
} = {}) {
  const form = new FormData();
  form.set("purpose", purpose);
  tags.forEach((tag) => form.append("tag", tag));
  const query = new URLSearchParams(form);
  form.append("receipt", new File([receipt], "receipt 1.csv", { type: "text/csv" }));
  const message = new Response(form);
  const type = new MIMEType(message.headers.get("content-type"));
  const received = await message.formData();
  const file = received.get("receipt");
  const reply = Response.json({ tags: received.getAll("tag") }, { status: 201 });
  console.log(query);
  return {
    type: type.essence,
    parameters: [...type.params.keys()],
    query: query.toString(),
    file: {
      name: file.name,
      type: file.type,
      size: file.size,
      head: await file.slice(0, 11).text(),
    },
    reply: { status: reply.status, headers: [...reply.headers], body: await reply.json() },
  };
}
