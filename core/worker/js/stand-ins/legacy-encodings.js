// Replaces whatwg-url's import of the tables for legacy encodings, which only
// the URLs in an HTML document need.

export {};
