import type { AutomatonDescription } from "../../automaton/description.ts";
import { placeOf, type Span } from "../../diagnostics/source.ts";
import { is, isExternallyCallable } from "../../solidity/ast.ts";
import { signatureOf } from "../../solidity/contract.ts";
import type { Mutability } from "../../solidity/effects.ts";
import type { Machine } from "../model.ts";
import { camel, pascal } from "../names.ts";
import type { Weaving } from "../weaving.ts";
import { ones, type Instance } from "./instance.ts";
import { block, comment, mutabilityKeyword, parameterList, returnsClause } from "./members.ts";
import { customError, load, store } from "./runtime.ts";
import { restart, type Runner } from "./runner.ts";

/* What an automaton adds to the contract's ABI, and the constants that name its parts. */

export function addedFunctions({ name, automaton, parties }: Machine): AutomatonDescription["functions"] {
  return {
    state: camel(name, "state"),
    ...(automaton.kind === "transaction" && { isMonitored: `is${pascal(name)}Monitored` }),
    ...(parties.length > 0 && { waive: `waive${pascal(name)}` }),
  };
}

/** solc warns of a local that has a function's name. One that nothing outside its function can mention gets another. */
function renameLocals(weaving: Weaving, name: string): void {
  const { program, contract, analysis } = weaving;
  for (const local of analysis.graph.nodesOf(contract.definition)) {
    if (!is(local, "VariableDeclaration") || local.name !== name) continue;
    const holder = program.memberOf(local);
    if (!is(holder, "FunctionDefinition")) continue;
    const isMentioned =
      isExternallyCallable(holder) ||
      holder.documentation?.text.includes(` ${name}`) ||
      analysis.graph.callsTo(holder).some((call) => is(call, "FunctionCall") && call.names.length > 0);
    if (isMentioned && is(program.parentOf(local), "ParameterList")) continue;
    weaving.renameLocal(local);
  }
}

/** Public names are promised, so a clash is reported and not renamed away. */
export function claimName(weaving: Weaving, name: string, types: readonly string[], where: Span, hint: string): void {
  const clash = weaving.contract.members.find((member) =>
    is(member, "FunctionDefinition")
      ? signatureOf(member) === `${name}(${types.join(",")})`
      : "name" in member && member.name === name,
  );
  if (clash === undefined) return renameLocals(weaving, name);
  const message = `Weft would add ${name}, and the contract has that name already, at ${placeOf(weaving.program.span(clash))}`;
  weaving.refuse("name-clash", message, where, hint);
}

export function addConstants({ weaving, machine, layout, id }: Instance): void {
  const number = (name: string, value: number): string => `uint256 private constant ${name} = ${value};`;
  const heading = comment(`${machine.name} (${placeOf(machine.automaton.name)}): its id, its states and its events.`);
  weaving.members.add(
    "names",
    [
      `${heading}bytes4 private constant ${machine.constant} = ${id};`,
      ...[...machine.stateConstants].map(([state, name]) => number(name, layout.states[state]!)),
      ...machine.hooks.map((hook) => number(hook.constant, hook.number)),
    ].join("\n"),
  );
}

function waiver(runner: Runner): string[] {
  const { instance, variables } = runner;
  const { weaving, machine, layout } = instance;
  const field = layout.votes!;
  const votes = weaving.local("votes");
  // A contract that takes relayed calls knows its parties by this function.
  const knowsSender = weaving.contract.functions.some((definition) => signatureOf(definition) === "_msgSender()");
  const sender = knowsSender ? "_msgSender()" : "msg.sender";
  const refusal = customError(weaving, "WaiverRefused", "", "The key is not monitored, or the caller is not a party.");
  const ending = [
    store(weaving, instance.address(0), restart(runner, load(weaving, instance.address(0)), "0")),
    ...(instance.remembersWaiver ? [instance.write(field, votes)] : []),
  ];
  return [
    ...instance.findBase,
    `if (${instance.read(layout.flags[0]!)} == 0) revert ${refusal}();`,
    ...variables.load(machine.parties, load(weaving, instance.address(0))),
    `uint256 ${votes};`,
    ...machine.parties.map(
      (party, index) =>
        `if (${sender} == (${weaving.render(weaving.typed.expressionOf(party))})) ${votes} |= 1 << ${index};`,
    ),
    `if (${votes} == 0) revert ${refusal}();`,
    `${votes} |= ${instance.read(field)};`,
    `if (${votes} == ${ones(field)}) ${block(ending)} else ${block([instance.write(field, votes)])}`,
  ];
}

function isMonitored(instance: Instance): string[] {
  const { flags, votes } = instance.layout;
  if (instance.isChosen) return [...instance.findBase, `return ${instance.read(flags[0]!)} != 0;`];
  return votes ? [...instance.findBase, `return ${instance.read(votes)} != ${ones(votes)};`] : ["return true;"];
}

export function planInterface(runner: Runner): void {
  const { weaving, machine } = runner.instance;
  const types = machine.keys.map((key) => weaving.typed.typeOfSlot(key).text);
  for (const name of Object.values(addedFunctions(machine))) {
    claimName(weaving, name, types, machine.automaton.name, "give the automaton another name");
  }
  weaving.later(() => addInterface(runner));
}

function addInterface(runner: Runner): void {
  const { instance } = runner;
  const { weaving, machine, layout } = instance;
  const names = addedFunctions(machine);
  const add = (name: string, notice: string, results: string[], body: string[], needs?: Mutability): void => {
    const mutability = mutabilityKeyword(weaving.members.mutabilityOf(body, needs));
    const header = `${name}(${parameterList(instance.keyParameters, body)}) external${mutability}${returnsClause(results)}`;
    weaving.members.add("interface", `/// @notice ${notice}\nfunction ${header} ${block(body)}`);
  };
  const state = layout.state ? [...instance.findBase, `return ${instance.read(layout.state)};`] : ["return 0;"];
  add(names.state, `The state of ${machine.name}, as one of the ${machine.constant}_ constants.`, ["uint256"], state);
  if (names.isMonitored)
    add(names.isMonitored, `Whether this ${machine.name} is monitored.`, ["bool"], isMonitored(instance));
  if (names.waive) {
    const notice = `Votes to stop monitoring this ${machine.name}. Monitoring ends when every party has voted.`;
    add(names.waive, notice, [], waiver(runner), "nonpayable");
  }
}
