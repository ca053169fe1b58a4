import { callKind, is, opcodeCalls, type Node } from "../../solidity/ast.ts";
import { fragmentsOf, type Hook } from "../model.ts";
import type { Weaving } from "../weaving.ts";
import { safeAssembly } from "./runtime.ts";

/* A call that a monitor makes replaces the return data, which the contract's assembly may be about to read. */

const CALL_OPCODES = ["call", "callcode", "delegatecall", "staticcall", "create", "create2"];

function makesCall(node: Node): boolean {
  if (is(node, "YulFunctionCall")) return CALL_OPCODES.includes(node.functionName.name);
  return (
    is(node, "FunctionCall") &&
    /^(?:external|bare\w+|delegatecall|creation|transfer|send|ecrecover|sha256|ripemd160)$/.test(callKind(node) ?? "")
  );
}

export function endangersReturnData({ typed, analysis: { graph } }: Weaving, hook: Hook): boolean {
  const { reparation, satisfaction } = hook.machine.monitor;
  const code = [...fragmentsOf(hook), reparation, satisfaction].filter((fragment) => fragment !== undefined);
  if (!code.some((fragment) => graph.nodesReachedFrom(typed.probeOf(fragment)).some(makesCall))) return false;
  return graph.liveNodes().some((node) => {
    const [first] = is(node, "InlineAssembly")
      ? opcodeCalls(node, "returndatasize", "returndatacopy", ...CALL_OPCODES)
      : [];
    return first !== undefined && !makesCall(first);
  });
}

/** `kept` names the local that holds the data meanwhile. */
export function keepingReturnData(weaving: Weaving, kept: string, statements: readonly string[]): string[] {
  const { members } = weaving;
  const [data, size] = [weaving.local("returned"), weaving.local("size")];
  const save = members.define({
    name: "_weftReturnData",
    section: "storage",
    parameters: [],
    returns: [`bytes memory ${data}`],
    body: [
      `uint256 ${size};`,
      `assembly { ${size} := returndatasize() }`,
      `${data} = new bytes(${size});`,
      safeAssembly(weaving, `returndatacopy(add(${data}, 32), 0, ${size})`),
    ],
  });
  const restore = members.define({
    name: "_weftRestoreReturnData",
    section: "storage",
    comment: "The precompile at address 4 returns what it is given.",
    parameters: [{ type: "bytes memory", name: data }],
    body: [
      safeAssembly(weaving, `if iszero(staticcall(gas(), 4, add(${data}, 32), mload(${data}), 0, 0)) { revert(0, 0) }`),
    ],
    needs: "view",
  });
  return statements.length === 0
    ? []
    : [`bytes memory ${kept} = ${save.call()};`, ...statements, `${restore.call(() => kept)};`];
}
