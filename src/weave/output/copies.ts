import {
  calleeOf,
  callKind,
  is,
  isMagic,
  type ContractDefinition,
  type FunctionCall,
  type Node,
} from "../../solidity/ast.ts";
import { TYPE_DEFINITIONS, typeOf } from "../../solidity/types.ts";
import { wovenName } from "../names.ts";
import type { Weaving } from "../weaving.ts";

/* The woven contract is a renamed copy, as is each base that needs an edit or inherits from one that does. */

/** The contract and the bases whose text changes. */
export function editedContracts({ contract, program, edits, scope }: Weaving): ContractDefinition[] {
  const isOpened = (base: ContractDefinition): boolean =>
    scope.openedBases.some(({ unit, name }) => name === base.name && unit.name === program.range(base).unit.name);
  return contract.linearization.filter((base) => base === contract.definition || edits.touches(base) || isOpened(base));
}

/** Makes `new X(...)` and `type(X).creationCode` create the woven X. Returns the originals' names. */
export function planCreations(weaving: Weaving, woven: ReadonlySet<string>): string[] {
  const { program, contract, analysis } = weaving;
  return analysis.graph.liveNodes().flatMap((node) => {
    const isCode =
      is(node, "MemberAccess") && node.memberName === "creationCode" && is(node.expression, "FunctionCall");
    const named = isCode ? (node.expression as FunctionCall).arguments[0] : undefined;
    const creation = is(node, "FunctionCall") ? calleeOf(node) : undefined;
    const created = program.declarationOf(is(creation, "NewExpression") ? creation.typeName : named);
    if (!is(created, "ContractDefinition") || !woven.has(created.name)) return [];
    if (!contract.ownerOf(node) || is(program.parentOf(node), "TryStatement")) {
      const message = `this creates a(n) ${created.name} without its monitors, and Weft cannot redirect a creation in a library or a try`;
      weaving.refuse("unwoven-creation", message, node, `create ${wovenName(created.name)} here`);
      return [];
    }
    if (named) {
      weaving.edit(named, wovenName(created.name));
      return [created.name];
    }
    weaving.edit(creation!, `new ${wovenName(created.name)}`);
    weaving.edit(node, (inner) => `${weaving.symbols.nameOf(created)}(payable(address(${inner()})))`);
    return [created.name];
  });
}

/** Whether a contract's name stands for its code, and not for the type of an address. */
function namesCode({ program }: Weaving, name: Node): boolean {
  // An external function that weaving makes public can be encoded only as the original's.
  const call = program.parentOf(program.parentOf(name)!);
  if (is(call, "FunctionCall") && callKind(call) === "abiencodecall") return false;
  return is(program.parentOf(name), "InheritanceSpecifier", "OverrideSpecifier", "ModifierInvocation", "MemberAccess");
}

function isPassedOn({ program, contract }: Weaving, node: Node): boolean {
  const parent = program.parentOf(node);
  const isAddress = is(parent, "FunctionCall") && is(calleeOf(parent), "ElementaryTypeNameExpression");
  // `using for` passes it to a library.
  const isOwnMember =
    is(parent, "MemberAccess") && contract.ownerOf(program.declarationOf(parent) ?? parent) !== undefined;
  return isMagic(node, "this") && !isOwnMember && !isAddress;
}

/** A copy's struct is a new type. Where code that is not copied uses the original's, the copy must use that too. */
function shareTypes(weaving: Weaving, nodes: readonly Node[]): void {
  const { program, copies, sharedTypes, typed } = weaving;
  const isCopied = (node: Node): boolean => copies.has(program.topLevelOf(node) as ContractDefinition);
  const meetsOriginal = nodes.some((node) => {
    const declared = program.declarationOf(node);
    return (
      is(node, "Identifier", "IdentifierPath") &&
      is(declared, "ContractDefinition") &&
      copies.has(declared) &&
      !namesCode(weaving, node)
    );
  });
  for (const type of [...copies.keys()].flatMap((copied): Node[] => copied.nodes)) {
    if (!is(type, ...TYPE_DEFINITIONS) || typed.isFromSpec(type)) continue;
    if (meetsOriginal || !program.referencesTo(type).every(isCopied)) sharedTypes.add(type);
  }
  for (const type of sharedTypes) {
    const parts = is(type, "StructDefinition")
      ? type.members.flatMap((member) => typeOf(program, member).definitions)
      : [];
    for (const part of parts) if (isCopied(part) && !is(part, "ContractDefinition")) sharedTypes.add(part);
  }
}

function rename(weaving: Weaving, node: Node): void {
  const { program, copies, sharedTypes, symbols, contract } = weaving;
  if (is(node, "ContractDefinition"))
    return weaving.edit(node, copies.get(node)!, program.range({ src: node.nameLocation! }));
  if (isPassedOn(weaving, node))
    return weaving.edit(node, () => `${symbols.nameOf(contract.ownerOf(node)!)}(payable(address(this)))`);
  if (is(node, "StructuredDocumentation") && node.text.includes("@inheritdoc")) {
    const renamed = (name: string): string => [...copies].find(([original]) => original.name === name)?.[1] ?? name;
    return weaving.edit(node, (inner) => inner().replace(/(?<=@inheritdoc\s+)[\w$]+/, renamed));
  }
  const declared = is(node, "Identifier", "IdentifierPath", "MemberAccess") ? program.declarationOf(node) : undefined;
  if (declared === undefined || !("name" in declared)) return;
  const owner = program.topLevelOf(declared) as ContractDefinition;
  if (sharedTypes.has(declared)) weaving.edit(node, () => symbols.nameOf(declared as Node & { name: string }));
  else if (!copies.has(owner)) return;
  else if (declared === owner && namesCode(weaving, node)) weaving.edit(node, copies.get(owner)!);
  else if (declared !== owner && is(node, "IdentifierPath") && node.name.includes("."))
    weaving.edit(node, `${copies.get(owner)}.${declared.name}`);
}

export function planCopies(weaving: Weaving): void {
  const { contract, copies, analysis, names } = weaving;
  const edited = editedContracts(weaving).map(({ id }) => id);
  const woven = wovenName(contract.definition.name);
  for (const base of contract.linearization) {
    if (!base.linearizedBaseContracts.some((id) => edited.includes(id))) continue;
    copies.set(base, base === contract.definition ? woven : names.fresh(`${woven}_${base.name}`));
  }
  const nodes = [...copies.keys()].flatMap((copied) => analysis.graph.nodesOf(copied));
  shareTypes(weaving, nodes);
  for (const node of nodes) rename(weaving, node);
}
