export { getEncoding } from "encoding-sniffer/sniffer";
