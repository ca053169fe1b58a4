import { textOf } from "../../diagnostics/source.ts";
import { normalised } from "../../solidity/tokens.ts";
import type { Code } from "../../spec/ast.ts";
import type { Fragment } from "../model.ts";
import { wordsIn, type RootScope } from "./root-scope.ts";

export type Context = Pick<Fragment, "parameters" | "renames" | "hasEntry">;

export const NO_CONTEXT: Context = { parameters: [], renames: new Map(), hasEntry: false };

/** Makes the fragments of a spec. Transitions on one event that say the same thing get the same fragment. */
export class Fragments {
  readonly all: Fragment[] = [];
  readonly #scope: RootScope;
  readonly #known = new Map<string, Fragment>();

  constructor(scope: RootScope) {
    this.#scope = scope;
  }

  /** `owner` names the hook or block that the code belongs to. */
  of(owner: string, code: Code, type: string | undefined, context: Context): Fragment {
    const text = textOf(code);
    const words = new Set(wordsIn(text));
    const renames = new Map([...context.renames].filter(([name]) => words.has(name)));
    const identity = JSON.stringify([owner, type, normalised(text), [...renames]]);
    let fragment = this.#known.get(identity);
    if (fragment === undefined) {
      const name = this.#scope.spoken.fresh(`_weftProbe${this.all.length}`);
      fragment = { ...context, name, code, type, renames };
      this.#known.set(identity, fragment);
      this.all.push(fragment);
    }
    return fragment;
  }
}
