export * from "lodash-es";
// @ts-expect-error: the types lack it
export { default } from "lodash-es";
