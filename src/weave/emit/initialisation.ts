import { typeOf } from "../../solidity/types.ts";
import { is, type Node, type VariableDeclaration } from "../../solidity/ast.ts";
import { declaration, fragmentsOf, type BoundMonitor, type Hook, type Parameter } from "../model.ts";
import { upgradeSign } from "../place/place.ts";
import type { Weaving } from "../weaving.ts";
import { placeOfDeclared, storedDeclarations } from "./declarations.ts";
import { claimName } from "./interface.ts";
import { block } from "./members.ts";
import { blockFunction } from "./outcomes.ts";
import { customError, load, namespaceSlot, store } from "./runtime.ts";

type HappensIn = (hook: Hook, code: Node) => boolean;

const INITIALISER = "LARVA_Constructor";

function initialValues(weaving: Weaving): string[] {
  return storedDeclarations(weaving).flatMap((variable) =>
    variable.value ? [`${placeOfDeclared(weaving, variable)} = ${weaving.render(variable.value)};`] : [],
  );
}

function runBlocks(weaving: Weaving, monitors: readonly BoundMonitor[], parameters: readonly Parameter[]): string[] {
  return monitors.map(
    ({ initialisation }) => `${blockFunction(weaving, "_weftInitialisation", initialisation!, parameters).call()};`,
  );
}

/** A modifier, so that the blocks run however the constructor returns. */
function planAtDeployment(weaving: Weaving, monitors: readonly BoundMonitor[], setsValues: boolean): void {
  const { program, members } = weaving;
  const constructor = weaving.contract.ownConstructor;
  const values = (): string[] => (setsValues ? initialValues(weaving) : []);
  if (constructor === undefined) {
    weaving.later(() =>
      members.add("interface", `constructor() ${block([...values(), ...runBlocks(weaving, monitors, [])])}`),
    );
    return;
  }
  weaving.edit(constructor.parameters, (inner) => {
    const used = weaving.typed.parametersUsedBy(
      monitors.flatMap((monitor) => weaving.typed.nodesAtEvent(monitor.initialisation!)),
    );
    const parameters = constructor.parameters.parameters
      .filter(({ name }) => used.has(name))
      .map((parameter) => ({ name: parameter.name, type: weaving.spellLocated(typeOf(program, parameter)) }));
    const name = weaving.local("_weftInitialising");
    const body = block([...values(), "_;", ...runBlocks(weaving, monitors, parameters)]);
    members.add("sites", `modifier ${name}(${parameters.map(declaration).join(", ")}) ${body}`);
    return `${inner()} ${name}(${parameters.map((parameter) => parameter.name).join(", ")})`;
  });
}

function addInitialiser(weaving: Weaving, monitors: readonly BoundMonitor[], setsValues: boolean): void {
  const { members, typed } = weaving;
  claimName(weaving, INITIALISER, [], monitors[0]!.spec.contract, "rename the contract's function");
  const deployer = (): string =>
    members.declare("_weftDeployer", (name) => `address private immutable ${name} = msg.sender;`);
  const callers = new Set(
    monitors.map(({ initialiser }) => (initialiser ? weaving.render(typed.expressionOf(initialiser)) : deployer())),
  );
  const done = [namespaceSlot(weaving, "weft.initialisation.done"), 0] as const;
  const meaning = "The monitors are initialised already, or the caller may not initialise them.";
  const refused = [`${load(weaving, done)} != 0`, ...[...callers].map((caller) => `msg.sender != (${caller})`)];
  const body = [
    `if (${refused.join(" || ")}) revert ${customError(weaving, "InitialisationRefused", "", meaning)}();`,
    store(weaving, done, "1"),
    ...(setsValues ? initialValues(weaving) : []),
    ...runBlocks(weaving, monitors, []),
  ];
  members.add(
    "interface",
    `/// @notice Initialises the monitors. It works once.\nfunction ${INITIALISER}() external ${block(body)}`,
  );
}

/** Declared variables get their values in the contract's own constructor or in the deferred initialiser, and other set-up comes first. */
function refuseEarlyUses(
  weaving: Weaving,
  valued: readonly VariableDeclaration[],
  happensIn: HappensIn,
  isDeferred: boolean,
): void {
  const { typed, program, contract, analysis } = weaving;
  const { graph } = analysis;
  const construction = [
    ...contract.linearization.flatMap(({ baseContracts }) => baseContracts),
    ...contract.members,
  ].filter((member) =>
    is(member, "FunctionDefinition")
      ? member.kind === "constructor" && member !== contract.ownConstructor
      : is(member, "VariableDeclaration", "InheritanceSpecifier") && !typed.isFromSpec(member),
  );
  const initialisers = typed.entryPoints.filter(({ name }) => /^_*initiali[sz]e/.test(name));
  for (const hook of typed.hooks) {
    if (!(isDeferred ? initialisers : construction).some((member) => happensIn(hook, member))) continue;
    const code = fragmentsOf(hook).flatMap((fragment) => graph.nodesReachedFrom(typed.probeOf(fragment)));
    for (const variable of valued.filter((one) => code.some((node) => program.declarationOf(node) === one))) {
      const message = `${hook.label} can happen during ${isDeferred ? "the contract's own initializer" : "the construction of a base"}, before ${variable.name} has this value`;
      weaving.refuse("early-event", message, variable, "let the variable start at zero, or make it a constant");
    }
  }
}

export function planInitialisation(weaving: Weaving, happensIn: HappensIn): void {
  const { typed, style } = weaving;
  const monitors = typed.spec.monitors.filter(({ initialisation }) => initialisation);
  // Tests that were written for the original never call the initialiser.
  const deferred = monitors.filter(({ spec }) => spec.initialisation!.deferred && !style.tracer);
  const immediate = monitors.filter((monitor) => !deferred.includes(monitor));
  const valued = storedDeclarations(weaving).filter(({ value }) => value);
  const sign = style.tracer ? undefined : upgradeSign(typed);
  if (sign !== undefined) {
    const blocks = immediate.map(({ initialisation }) => initialisation!.code);
    for (const where of [...blocks, ...(deferred.length > 0 ? [] : valued)]) {
      const message = `the contract looks upgradeable (it has ${sign}), and a constructor would set this in the implementation, not in the proxy`;
      weaving.refuse(
        "proxy-initialisation",
        message,
        where,
        `write "initialisation deferred { ... }", and call ${INITIALISER}() on the proxy`,
      );
    }
  }
  const setsValuesEarly = valued.length > 0 && sign === undefined;
  if (setsValuesEarly || deferred.length > 0) refuseEarlyUses(weaving, valued, happensIn, !setsValuesEarly);
  if (immediate.length > 0 || setsValuesEarly) planAtDeployment(weaving, immediate, setsValuesEarly);
  if (deferred.length > 0) weaving.later(() => addInitialiser(weaving, deferred, !setsValuesEarly));
}
