import type { Instance } from "./instance.ts";
import { load, store } from "./runtime.ts";
import type { Variables } from "./variables.ts";

/** The generators of one automaton's code. */
export interface Runner {
  readonly instance: Instance;
  readonly variables: Variables;
  /** Every automaton of the contract. */
  readonly all: readonly Instance[];
}

/** Forgets whatever instance the key has, and begins one if `flag` is 1. Gives the first cell, still to be stored. */
export function restart({ instance, variables }: Runner, first: string, flag: string): string {
  const { weaving, layout } = instance;
  const [bit, word] = [weaving.word("flag"), weaving.word("word")];
  const others = [...layout.cells.keys()].filter((cell) => cell > 0 && instance.hasFieldsIn(cell));
  return weaving.members
    .define({
      name: `${instance.prefix}Restart`,
      section: "steps",
      comment: `Forgets the key's ${instance.machine.name}, and begins a new one if ${bit.name} is 1. The caller stores the result.`,
      parameters: [...instance.parameters, word, bit],
      returns: ["uint256"],
      body: [
        ...others.map((cell) => {
          const address = instance.address(cell);
          return store(weaving, address, instance.cleared(cell, load(weaving, address), bit.name));
        }),
        ...variables.resetUnpacked,
        `return ${instance.cleared(0, word.name, bit.name)};`,
      ],
    })
    .call((name) => (name === bit.name ? flag : name === word.name ? first : undefined));
}
