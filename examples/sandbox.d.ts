// What the examples use of the sandbox's module.

declare module "@deeptask/sandbox" {
  import type { Browser, Page } from "puppeteer-core";

  type Result = { files: string[]; data: any; isError: boolean; message: string };

  export const document: Record<string, (options: object) => Promise<Result>>;
  export const tool: { self: { settings: Record<string, string> } };
  export const browser: Browser & {
    getPage(): Page;
    download(action: () => unknown, options?: { timeout?: number }): Promise<string>;
  };
}
