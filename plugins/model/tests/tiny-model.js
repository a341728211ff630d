// A GGUF model that answers anything with the same words. Its layers are zero, so each token
// decides the next one.

const SIZE = 32;
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9];

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const WRITERS = {
  [UINT32]: u32,
  [INT32]: u32,
  [FLOAT32]: (value) => Buffer.from(Float32Array.of(value).buffer),
  [STRING]: string,
};

const field = (key, type, value) =>
  Buffer.concat([
    string(key),
    ...(Array.isArray(value) ? [u32(ARRAY), u32(type), u64(value.length)] : [u32(type)]),
    ...[value].flat().map((item) => WRITERS[type](item)),
  ]);

export function makeModel(words) {
  const bytes = Array.from(
    { length: 256 },
    (_, i) => `<0x${i.toString(16).toUpperCase().padStart(2, "0")}>`,
  );
  const tokens = [
    "<unk>",
    "<s>",
    "</s>",
    ...bytes,
    ...words.map((word) => word.replaceAll(" ", "▁")),
  ];
  const first = tokens.length - words.length;
  const stateAfter = (token) => Math.max(0, token - first + 1);
  const tokenAt = (state) =>
    state < words.length ? first + state : state === words.length ? 2 : -1;

  const tensor = (name, rows, value = () => 0) => ({
    name: `${name}.weight`,
    shape: rows > 1 ? [SIZE, rows] : [SIZE],
    data: Buffer.from(
      Float32Array.from({ length: SIZE * rows }, (_, i) => value(Math.floor(i / SIZE), i % SIZE))
        .buffer,
    ),
  });
  const tensors = [
    tensor("token_embd", tokens.length, (token, state) => +(state === stateAfter(token))),
    tensor("output", tokens.length, (token, state) => 10 * (token === tokenAt(state))),
    ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map((name) => tensor(name, 1, () => 1)),
    ...["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"].map((name) =>
      tensor(`blk.0.${name}`, SIZE),
    ),
  ];

  const fields = [
    field("general.architecture", STRING, "llama"),
    ...Object.entries({
      context_length: 512,
      embedding_length: SIZE,
      feed_forward_length: SIZE,
      block_count: 1,
      "attention.head_count": 1,
    }).map(([key, value]) => field(`llama.${key}`, UINT32, value)),
    field("llama.attention.layer_norm_rms_epsilon", FLOAT32, 1e-5),
    field("tokenizer.ggml.model", STRING, "llama"),
    field("tokenizer.ggml.tokens", STRING, tokens),
    field(
      "tokenizer.ggml.scores",
      FLOAT32,
      tokens.map(() => 0),
    ),
    field("tokenizer.ggml.token_type", INT32, [
      2,
      3,
      3,
      ...bytes.map(() => 6),
      ...words.map(() => 1),
    ]),
  ];

  let offset = 0;
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(tensors.length),
    u64(fields.length),
    ...fields,
    ...tensors.flatMap(({ name, shape, data }) => [
      string(name),
      u32(shape.length),
      ...shape.map(u64),
      u32(0),
      u64((offset += data.length) - data.length),
    ]),
  ]);
  return Buffer.concat([head, Buffer.alloc(-head.length & 31), ...tensors.map(({ data }) => data)]);
}
