import { format } from "prettier";
import { is, type FunctionDefinition, type VariableDeclaration } from "../solidity/ast.ts";
import type { Program } from "../solidity/program.ts";
import { definitionOf, elementary, indexing, typeOf, type Type } from "../solidity/types.ts";
import type { Guess, Step } from "./guess.ts";

/** Some value of the type, in TypeScript. */
function placeholder(program: Program, type: Type): string {
  const { text } = type;
  const definition = definitionOf(type);
  const length = /\[(\d*)\]$/.exec(text)?.[1];
  if (length === "") return "[]";
  if (length !== undefined) return `Array(${length}).fill(${placeholder(program, indexing(type)!.element)})`;
  if (is(definition, "StructDefinition")) {
    return `[${definition.members.map((member) => placeholder(program, typeOf(program, member))).join(", ")}]`;
  }
  if (is(definition, "UserDefinedValueTypeDefinition")) {
    return placeholder(program, elementary(definition.underlyingType.typeDescriptions.typeString!));
  }
  if (/^(?:address|contract )/.test(text)) return "bob.address";
  if (text === "bool") return "true";
  if (text === "string") return '"text"';
  if (text.startsWith("bytes")) return `"0x${"01".repeat(Number(text.slice("bytes".length)))}"`;
  return text.startsWith("enum ") ? "0n" : "1n";
}

function argumentsOf({ contract: { program } }: Guess, called?: FunctionDefinition, key?: VariableDeclaration): string {
  const labelled = (parameter: VariableDeclaration): string =>
    (parameter.name && `/* ${parameter.name} */ `) + placeholder(program, typeOf(program, parameter));
  return (called?.parameters.parameters ?? []).map((one) => (one === key ? "key" : labelled(one))).join(", ");
}

function callOf(guess: Guess, { definition, isOverloaded, key }: Step): string {
  const caller = definition.stateMutability === "payable" ? "alice, { value: 1n }" : "alice";
  const method = isOverloaded ? `["${guess.contract.abiSignature(definition)}"]` : `.${definition.name}`;
  return `await contract.as(${caller})${method}(${argumentsOf(guess, definition, key)});`;
}

/** The first call, with the key that the later ones take. */
function opening(guess: Guess): string[] {
  const { start, contract } = guess;
  const call = callOf(guess, start);
  if (start.key === undefined) return [call];
  const results = start.definition.returnParameters.parameters;
  const position = results.indexOf(start.key);
  if (position < 0) return [`const key = ${placeholder(contract.program, typeOf(contract.program, start.key))};`, call];
  return [`const ${results.length === 1 ? "key" : `[${", ".repeat(position)}key]`} = ${call}`];
}

/** `reference` is the contract's name, with its file in front if the name alone does not find it. */
export function starterScenario(guess: Guess, reference: string): Promise<string> {
  const { contract, later } = guess;
  const calls = [...opening(guess), ...later.map((step) => `// ${callOf(guess, step)}`)];
  const text = `import { defineScenario } from "hardhat-weft/scenario";

// What \`npx hardhat gas-overhead\` plays. Write it against the original contract: Weft puts in the woven one.
// The arguments are placeholders.
export default defineScenario({
  contract: "${contract.definition.name}",

  // Deploys and funds. Its gas is not counted.
  async setup({ accounts: [alice, bob], deploy }) {
    const contract = await deploy(${JSON.stringify(reference)}, [${argumentsOf(guess, contract.ownConstructor)}], { from: alice });
    return { contract };
  },

  // One long-lived transaction, from start to end. Uncomment the calls that belong to it, and order them.
  async transaction({ contract }, { accounts: [alice, bob] }) {
${calls.map((call) => `    ${call}`).join("\n")}
  },

  // Remove this line to measure a second transaction too, if the contract can serve one.
  repeat: false,
});
`;
  return format(text, { parser: "typescript", printWidth: 120 });
}
