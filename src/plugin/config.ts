import { join, resolve, sep } from "node:path";
import type { ConfigHooks, HardhatUserConfigValidationError } from "hardhat/types/hooks";
import { DEFAULT_SPEC_DIRECTORY, OUTPUT_FOLDER } from "../project/project.ts";

export default async (): Promise<Partial<ConfigHooks>> => ({
  async validateUserConfig(config) {
    if (config.weft === undefined) return [];
    const [{ validateUserConfigZodType }, { z }] = await Promise.all([
      import("@nomicfoundation/hardhat-zod-utils"),
      import("zod"),
    ]);
    const folder = z.string().min(1).optional();
    return validateUserConfigZodType(config, z.object({ weft: z.object({ specs: folder, output: folder }).strict() }));
  },

  async resolveUserConfig(userConfig, resolveVariable, next) {
    const resolved = await next(userConfig, resolveVariable);
    const { root, sources } = resolved.paths;
    const { specs = DEFAULT_SPEC_DIRECTORY, output = join(sources.solidity[0] ?? "", OUTPUT_FOLDER) } =
      userConfig.weft ?? {};
    const config = { ...resolved, weft: { specs: resolve(root, specs), output: resolve(root, output) } };
    if (Object.values(config.solidity.profiles).some(({ overrides }) => Object.keys(overrides).length > 0)) {
      await (await import("./overrides.ts")).followRecordedOverrides(config);
    }
    return config;
  },

  async validateResolvedConfig({ weft, paths }): Promise<HardhatUserConfigValidationError[]> {
    if (paths.sources.solidity.some((folder) => weft.output.startsWith(folder + sep))) return [];
    return [
      { path: ["weft", "output"], message: "Expected a folder inside paths.sources, where Hardhat will build it" },
    ];
  },
});
