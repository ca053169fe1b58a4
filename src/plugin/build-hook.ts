import { existsSync } from "node:fs";
import type { SolidityHooks } from "hardhat/types/hooks";

export default async (): Promise<Partial<SolidityHooks>> => ({
  async build(context, roots, options, next) {
    const { specs, output } = context.config.weft;
    if (!existsSync(specs) && !existsSync(output)) return next(context, roots, options);
    const { freshRoots } = await import("./fresh-roots.ts");
    return next(context, await freshRoots(context, roots, options), options);
  },
});
