import crypto from "crypto";

export const metadata = {
  name: "webhook_sign",
  description: "Signs a webhook and checks several deliveries of it",
};

export async function main({
  secret = "sample-signing-secret",
  event = { type: "order.paid", total: 4200, note: "café" },
  timestamp = 1735689600,
} = {}) {
  const body = JSON.stringify(event);
  const encoder = new TextEncoder();
  const key = await crypto.subtle.importKey(
    "raw",
    encoder.encode(secret),
    { name: "HMAC", hash: "SHA-256" },
    false,
    ["sign"],
  );
  const signature = Buffer.from(
    await crypto.subtle.sign("HMAC", key, encoder.encode(`${timestamp}.${body}`)),
  ).toString("hex");
  const request = new Request("https://example.com/hooks", {
    method: "POST",
    body,
    headers: { "X-Signature": signature, "Content-Type": "application/json" },
  });
  const check = (text, given) => {
    const expected = crypto.createHmac("sha256", secret).update(`${timestamp}.${text}`).digest();
    try {
      return crypto.timingSafeEqual(expected, Buffer.from(given, "hex")) ? "accepted" : "refused";
    } catch (error) {
      return error.code;
    }
  };
  const received = await request.clone().text();
  return {
    headers: Object.fromEntries(request.headers),
    echoed: await request.json(),
    outcomes: [
      check(received, signature),
      check(`${received} `, signature),
      check(received, "abcd"),
    ],
  };
}
