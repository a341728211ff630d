// node:constants, the old module that holds those of os, fs and crypto side by side.

export * from "unenv/node/constants";
export { default } from "unenv/node/constants";
