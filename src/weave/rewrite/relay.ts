import { block, comment } from "../emit/members.ts";
import { load, namespaceSlot, safeAssembly, store, supports } from "../emit/runtime.ts";
import { camel } from "../names.ts";
import type { Weaving } from "../weaving.ts";

/*
 * Two things need a call frame of their own, which a delegatecall to this same contract gives with the sender and the
 * value unchanged: code that must see the original selector, and code that ends the call from assembly.
 */

const BEFORE_CANCUN =
  /^(?:homestead|tangerineWhistle|spuriousDragon|byzantium|constantinople|petersburg|istanbul|berlin|london|paris|shanghai)$/;

/** A word that one frame leaves for the next. It is zero between transactions. */
interface Mark {
  readonly value: string;
  readonly set: (value: string) => string;
}

function mark(weaving: Weaving, purpose: string): Mark {
  const { members, style, typed } = weaving;
  const hasTransient = supports(weaving, "0.8.28") && !BEFORE_CANCUN.test(style.compiler.settings.evmVersion ?? "");
  // Other code, or assembly that picks its own transient slots, could use the one that solc gives the mark.
  const isExposed = typed.rawAccesses.some(
    ({ kind, isTransient, origins }) =>
      kind === "delegatecall" ||
      (isTransient &&
        origins.some((origin) => origin.kind !== "hash" && !(origin.kind === "constant" && origin.value > 2n ** 64n))),
  );
  if (hasTransient && !isExposed) {
    const name = members.declare(`_${camel("weft", purpose)}`, (declared) => `uint256 private transient ${declared};`);
    members.note(name, "view");
    return { value: name, set: (value) => `${name} = ${value};` };
  }
  const address = [namespaceSlot(weaving, `weft.relay.${purpose}`), 0] as const;
  return { value: load(weaving, address), set: (value) => store(weaving, address, value) };
}

/** Calls this contract again. Gives the result, and passes a revert on. */
function callSelf(weaving: Weaving, data: string): string {
  const [payload, ok, output] = [weaving.local("payload"), weaving.local("ok"), weaving.local("output")];
  return weaving.members
    .define({
      name: "_weftCallSelf",
      section: "sites",
      parameters: [{ type: "bytes memory", name: payload }],
      returns: ["bytes memory"],
      body: [
        `(bool ${ok}, bytes memory ${output}) = address(this).delegatecall(${payload});`,
        `if (!${ok}) ${block([safeAssembly(weaving, `revert(add(${output}, 32), mload(${output}))`)])}`,
        `return ${output};`,
      ],
      needs: "nonpayable",
    })
    .call(() => data);
}

export function returnRaw(weaving: Weaving, output: string): string {
  return safeAssembly(weaving, `return(add(${output}, 32), mload(${output}))`);
}

/* The mark `choice` holds a twin's selector. Bit 32 is set until the original entry point has taken it up. */

export function relayedTwin(weaving: Weaving, original: string): string[] {
  const choice = mark(weaving, "choice");
  const [selector, outer, output] = [weaving.local("selector"), weaving.local("outer"), weaving.local("output")];
  const relay = weaving.members.define({
    name: "_weftRelay",
    section: "sites",
    comment: "Runs the original entry point with its own selector in the calldata, and tells it which twin was called.",
    parameters: [{ type: "bytes4", name: selector }],
    returns: [`bytes memory ${output}`],
    body: [
      `uint256 ${outer} = ${choice.value};`,
      choice.set("(1 << 32) | uint256(uint32(msg.sig))"),
      `${output} = ${callSelf(weaving, `abi.encodePacked(${selector}, msg.data[4:])`)};`,
      choice.set(outer),
    ],
    needs: "nonpayable",
  });
  return [`bytes memory ${output} = ${relay.call(() => original)};`, returnRaw(weaving, output)];
}

export function wasRelayedBy(weaving: Weaving, twin: string, original: string): string {
  return `(msg.sig == ${original} && ${mark(weaving, "choice").value} == uint32(${twin}))`;
}

/** Statements that make a choice hold for one call of an entry point, and not for calls nested in it. */
export function ownChoice(weaving: Weaving, original: string): { enter: string; leave: string } {
  const choice = mark(weaving, "choice");
  const outer = weaving.local("weftOuterChoice");
  const note = comment(
    "Weft: takes up a twin's choice if one is waiting, and otherwise hides that of an enclosing call.",
  );
  const taken = choice.set(`${outer} >> 32 == 1 ? uint32(${outer}) : 0`);
  return {
    enter: `${note}uint256 ${outer} = msg.sig == ${original} ? ${choice.value} : 0;\nif (${outer} != 0) ${taken}`,
    leave: `if (${outer} != 0) ${choice.set(outer)}`,
  };
}

/** Statements for a function whose body runs in an inner frame. `body` runs it, and returns. */
export function innerFrame(
  weaving: Weaving,
  body: readonly string[],
  output: string,
): { dispatch: string; call: string[] } {
  const inner = mark(weaving, "inner");
  const note = comment("Weft: the body can end the call from assembly, so it runs in a frame of its own.");
  return {
    dispatch: `${note}if (${inner.value} != 0) ${block([inner.set("0"), ...body])}`,
    call: [inner.set("1"), `bytes memory ${output} = ${callSelf(weaving, "msg.data")};`],
  };
}
