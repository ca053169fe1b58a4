import { findAll, is, isReadOnly, type Callable, type FunctionDefinition } from "../../solidity/ast.ts";
import { callsOut } from "../../solidity/effects.ts";
import { ENABLE, Status, STATUS } from "../bind/built-ins.ts";
import { placeOfDeclared } from "../emit/declarations.ts";
import { customError } from "../emit/runtime.ts";

import type { Weaving } from "../weaving.ts";
import { isCalledInternally, selectorOfEntry, type ObservedFunctions } from "./observed.ts";
import type { Sites } from "./sites.ts";

/** These guard themselves, and an upgrade may be the only way out of a pause. */
const UPGRADE_STEP = /^(?:(?:re)?initiali[sz]e(?:V\d+)?|upgradeTo(?:AndCall)?)$/;

/** The function that a plain ether transfer runs, with 2300 gas if it comes by `transfer` or `send`. */
function etherReceiver({ typed }: Weaving): FunctionDefinition | undefined {
  const payable = typed.entryPoints.filter(({ stateMutability }) => stateMutability === "payable");
  return payable.find(({ kind }) => kind === "receive") ?? payable.find(({ kind }) => kind === "fallback");
}

/** Whether every run of the function writes storage or calls out, and so exceeds the stipend as it is. */
function isCostly(weaving: Weaving, callable: Callable): boolean {
  const { program, analysis } = weaving;
  const { graph, storage } = analysis;
  const statements = callable.body?.statements ?? [];
  const exit = statements.findIndex((statement) => findAll(statement, "Return").length > 0);
  return statements.slice(0, exit < 0 ? undefined : exit).some((statement) => {
    if (!is(statement, "ExpressionStatement")) return false;
    const { expression } = statement;
    const callees = is(expression, "FunctionCall")
      ? graph.targetsOf(expression).filter((callee) => !graph.isRecursive(callee))
      : [];
    return (
      storage.writesAt(expression).length > 0 ||
      callsOut(program, expression) ||
      callees.some((callee) => isCostly(weaving, callee))
    );
  });
}

export function checkStipend(weaving: Weaving, sites: Sites): void {
  const { typed } = weaving;
  const receiver = etherReceiver(weaving);
  if (
    receiver === undefined ||
    typed.spec.monitors.some(({ spec }) => spec.receiveNeedsGas) ||
    isCostly(weaving, receiver)
  )
    return;
  for (const hook of sites.holders.keys()) {
    if (!sites.happensIn(hook, receiver)) continue;
    const message = `${hook.label} would take this past the 2300 gas that transfer and send allow, so such payments would fail`;
    weaving.refuse("stipend", message, receiver, 'if every payer uses call, add "receive needs gas;" to the monitor');
  }
}

/** Where the spec can disable the contract, entry points that change state check first. */
export function planGate(weaving: Weaving, sites: Sites, functions: ObservedFunctions): void {
  const { typed, analysis, members } = weaving;
  const { graph } = analysis;
  if (typed.spec.gate === undefined) return;
  const check = (): string => {
    const status = placeOfDeclared(
      weaving,
      typed.declaredVariables.find(({ name }) => name === STATUS)!,
    );
    const test = typed.spec.gate === "starts-disabled" ? `!= ${Status.enabled}` : `== ${Status.disabled}`;
    const refusal = customError(
      weaving,
      "ContractDisabled",
      "",
      "A monitor has disabled the contract, or has not yet enabled it.",
    );
    const body = [`if (${status} ${test}) revert ${refusal}();`];
    return `${members.define({ name: "_weftRequireEnabled", section: "sites", parameters: [], body, needs: "view" }).call()};`;
  };
  const enable = typed.declarations.find((member) => is(member, "FunctionDefinition") && member.name === ENABLE)!;
  const enabling = typed.hooks.filter(({ rules }) =>
    rules.some(({ action }) => action && graph.reach(typed.probeOf(action)).has(enable)),
  );
  for (const entry of typed.entryPoints) {
    if (
      isReadOnly(entry) ||
      entry.kind === "receive" ||
      UPGRADE_STEP.test(entry.name) ||
      enabling.some((hook) => sites.happensIn(hook, entry))
    )
      continue;
    const observed = functions.of(entry);
    const isShared = isCalledInternally(weaving, entry);
    // Disabling stops no call in progress, nor the constructor.
    observed.gate = isShared ? () => `if (msg.sig == ${selectorOfEntry(weaving, entry)}) ${check()}` : check;
    if (isShared) observed.twinGate = check;
    if (entry === etherReceiver(weaving)) observed.gate = () => `if (msg.data.length != 0) ${check()}`;
  }
}
