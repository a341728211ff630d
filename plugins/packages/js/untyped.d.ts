declare module "npm-pick-manifest";
