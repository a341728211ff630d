export { dereference } from "@cfworker/json-schema";
