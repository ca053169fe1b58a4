declare module "prettier-plugin-solidity" {
  import type { Plugin } from "prettier";

  const plugin: Plugin;
  export default plugin;
}
