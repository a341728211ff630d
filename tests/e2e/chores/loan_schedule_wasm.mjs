export const metadata = {
  name: "loan_schedule_wasm",
  description: "Works out loan repayments with a small WebAssembly interest routine",
};

// (func (export "mul") (param f64 f64) (result f64) local.get 0 local.get 1 f64.mul)
const MODULE =
  "0061736d01000000" +
  "01070160027c7c017c" +
  "03020100" +
  "070701036d756c0000" +
  "0a0901070020002001a20b";

export async function main({ principal = 12000, yearlyRate = 0.065, months = 6 } = {}) {
  const { module, instance } = await WebAssembly.instantiate(Buffer.from(MODULE, "hex"));
  const rate = yearlyRate / 12;
  const payment = (principal * rate) / (1 - (1 + rate) ** -months);
  const { format } = new Intl.NumberFormat("en-US", {
    style: "currency",
    currency: "USD",
    currencySign: "accounting",
    roundingMode: "halfEven",
    signDisplay: "negative",
  });
  let balance = principal;
  const schedule = Array.from({ length: months }, (_, i) => {
    const interest = instance.exports.mul(balance, rate);
    balance -= payment - interest;
    return { month: i + 1, interest: format(-interest), balance: format(balance) };
  });
  return {
    payment: format(payment),
    rate: yearlyRate.toLocaleString("en-US", { style: "percent", minimumFractionDigits: 2 }),
    schedule,
    routines: WebAssembly.Module.exports(module).map(({ name, kind }) => `${kind} ${name}`),
  };
}
