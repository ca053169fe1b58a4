import "hardhat/types/config";

declare module "hardhat/types/config" {
  export interface WeftUserConfig {
    /** The folder of the .dea files; monitors by default. */
    specs?: string;
    /** The folder of the woven contracts, inside a folder of sources; contracts/monitored by default. */
    output?: string;
  }

  /** Paths are absolute. */
  export interface WeftConfig {
    specs: string;
    output: string;
  }

  export interface HardhatUserConfig {
    weft?: WeftUserConfig;
  }

  export interface HardhatConfig {
    weft: WeftConfig;
  }
}
