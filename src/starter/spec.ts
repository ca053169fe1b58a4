import type { VariableDeclaration } from "../solidity/ast.ts";
import { canonicalName, spellType, typeOf } from "../solidity/types.ts";
import type { Guess, Step } from "./guess.ts";

function eventOf({ contract, key }: Guess, step: Step): string {
  const { name, parameters, returnParameters } = step.definition;
  const binder = (parameter: VariableDeclaration): string => (parameter === step.key ? key!.name : "_");
  const typed = (parameter: VariableDeclaration): string =>
    `${spellType(typeOf(contract.program, parameter), canonicalName)} ${binder(parameter)}`;
  const hasKey = (list: typeof parameters): boolean => list.parameters.some((parameter) => parameter === step.key);

  const binders = parameters.parameters.map(step.isOverloaded ? typed : binder);
  const call = step.isOverloaded || hasKey(parameters) ? `${name}(${binders.join(", ")})` : name;
  const results = hasKey(returnParameters) ? ` returns (${returnParameters.parameters.map(binder).join(", ")})` : "";
  return `after(${call})${results}`;
}

/** A spec that allows every order of calls, because a guessed rule that reverts could lock funds. */
export function starterSpec(guess: Guess, from: string | undefined): string {
  const { contract, key, start, later, unrelated } = guess;
  const scope = key
    ? `// One instance for each ${key.name}. With no key in the brackets, there is one at a time.`
    : "// One instance at a time. For many at once, add a key, as in Session(uint256 id), and bind it in each event.";
  const transitions = [
    `Start -[${eventOf(guess, start)}]-> Open;`,
    ...[start, ...later].map((step) => `Open  -[${eventOf(guess, step)}]-> Open;`),
    ...(unrelated.length > 0 ? ["", `// Not watched, because they do not take ${key!.name}:`] : []),
    ...new Set(unrelated.map(({ definition }) => `//   ${definition.name}`)),
  ];
  return `// A first spec, guessed from the names of functions and arguments. As it stands, it objects to nothing.
// Split Open into the stages of your protocol, and leave each call only where it is allowed. Then:
//   npx hardhat test --monitored   runs your tests with the monitor on
//   npx hardhat instrument         writes the contract to deploy
monitor ${contract.definition.name}${from === undefined ? "" : ` from "${from}"`} {
    ${scope}
    transaction Session(${key ? `${key.type} ${key.name}` : ""}) {
        // Adds ${start.definition.name}Monitored, by which a caller chooses monitoring. Also: opt-out, always, when (condition).
        monitoring opt-in;

        // The monitor's own memory for each instance, zero at the start:
        // variables { uint256 paid; }

        states {
            Start: initial;
            Open;
            // Done: accept;
        }

        // From -[event | guard ~> action]-> To;   Guards and actions are Solidity, and can read the contract's state.
        // A call that is named here reverts in any state that has no transition for it.
        transitions {
${transitions.map((line) => line && `            ${line}`).join("\n")}
        }
    }
}
`;
}
