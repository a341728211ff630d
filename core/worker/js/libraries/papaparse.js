import Papa from "papaparse";

export const { parse, unparse } = Papa;
export default Papa;
