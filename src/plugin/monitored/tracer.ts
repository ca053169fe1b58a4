import { VIOLATION_SELECTOR } from "../../violations/facts.ts";
import type { Tracer } from "../../weave/weave.ts";

/*
 * Woven code reports each transition and violation as a mark, by a static call that leaves the EVM. So a mark
 * survives a revert, works in a view, and adds no log that a test could notice. A simulated network hands on what is
 * sent to its coverage address. The Solidity test runner does not, but it has cheatcodes.
 */
const COVERAGE_ADDRESS = "0xc0bEc0BEc0BeC0bEC0beC0bEC0bEC0beC0beC0BE";
const CHEATCODE_ADDRESS = "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D";

/** The group of value snapshots that ties a violation to the Solidity test in which it happened. */
export const VIOLATION_GROUP = "MonitorViolation";

/** In hex. A violation's mark is its revert data. */
export function transitionMark(automatonId: string, index: number, fromCode: number): string {
  return automatonId + [index, fromCode].map((number) => number.toString(16).padStart(8, "0")).join("");
}

/** Names end in the contract's, because `bases` are woven too. As in the output folder, their monitors do not carry over. */
export function tracerFor(contract: string, bases: readonly string[], journal: string): Tracer {
  const [trace, send] = [`weftTrace${contract}`, `weftSend${contract}`];
  const members = `
    function weftIsOn${contract}() internal pure virtual returns (bool) { return true; }
    ${bases.map((base) => `function weftIsOn${base}() internal pure virtual override returns (bool) { return false; }`).join("\n")}

    function ${trace}(bytes memory weftMark) internal pure {
        function(bytes memory) internal view weftView = ${send};
        function(bytes memory) internal pure weftPure;
        assembly { weftPure := weftView }
        weftPure(weftMark);
    }

    function ${send}(bytes memory weftMark) private view {
        address weftVm = ${CHEATCODE_ADDRESS};
        if (weftVm.code.length == 0) {
            ${COVERAGE_ADDRESS}.staticcall(weftMark);
            return;
        }
        (, bytes memory weftAnswer) = weftVm.staticcall(abi.encodeWithSignature("toString(bytes)", weftMark));
        string memory weftLine = abi.decode(weftAnswer, (string));
        bytes memory weftJournal = hex"${Buffer.from(journal).toString("hex")}";
        weftVm.staticcall(abi.encodeWithSignature("writeLine(string,string)", weftJournal, weftLine));
        if (weftMark.length > 32) {
            weftVm.staticcall(
                abi.encodeWithSignature("snapshotValue(string,string,uint256)", "${VIOLATION_GROUP}", weftLine, 1)
            );
        }
    }`;
  return {
    members,
    isOn: `weftIsOn${contract}()`,
    transition: (id, index, fromCode) => `${trace}(hex"${transitionMark(id, index, fromCode).slice(2)}");`,
    violation: `${trace}(abi.encodeWithSelector(${VIOLATION_SELECTOR}, automaton, state, trigger, key));`,
  };
}
