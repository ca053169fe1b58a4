import { parse } from "@solidity-parser/parser";
import { ADDRESS, integer } from "./values.ts";

export function parseMembers(text) {
  return parse(`contract Members { ${text} }`).children[0].subNodes;
}

export function parseBlock(text) {
  return parseMembers(`function f() { ${text} }`)[0].body;
}

export function parseExpression(text) {
  return parseBlock(`return ${text};`).statements[0].expression;
}

/** What some Solidity files declare. Names of types are taken to be unique, and functions not to be overloaded. */
export class Declarations {
  byName = new Map();

  constructor(texts) {
    for (const node of texts.flatMap((text) => parse(text).children)) {
      const types = (node.subNodes ?? []).filter(({ type }) => /^(Struct|Enum)Definition$/.test(type));
      for (const declaration of [node, ...types]) this.byName.set(declaration.name, declaration);
    }
  }

  /** The contract and its bases, the most derived first. Enough of C3 for chains and diamonds. */
  lineage(name) {
    const visit = (node) => [
      ...node.baseContracts.flatMap((base) => visit(this.byName.get(base.baseName.namePath))),
      node,
    ];
    return [...new Set(visit(this.byName.get(name)))].reverse();
  }

  libraryFunction(name) {
    const libraries = [...this.byName.values()].filter(({ kind }) => kind === "library");
    return libraries.flatMap(({ subNodes }) => subNodes).find((member) => member.name === name);
  }

  typeOf(node) {
    if (node.type === "Mapping") return { kind: "mapping", element: this.typeOf(node.valueType) };
    if (node.type !== "ArrayTypeName") return this.typeNamed(node.name ?? node.namePath.split(".").at(-1));
    const length = node.length ? BigInt(node.length.number) : undefined;
    return { kind: "array", element: this.typeOf(node.baseTypeName), length };
  }

  typeNamed(name) {
    const sized = /^(uint|int|bytes)(\d+)$/.exec(name);
    if (sized) return integer(Number(sized[2]) * (sized[1] === "bytes" ? 8 : 1), sized[1] === "int");
    if (name === "bool" || name === "string") return integer(8);
    const node = this.byName.get(name);
    if (name === "address" || node?.type === "ContractDefinition") return ADDRESS;
    if (node?.type === "EnumDefinition") return integer(8);
    if (node?.type !== "StructDefinition") return undefined;
    return {
      kind: "struct",
      members: new Map(node.members.map((member) => [member.name, this.typeOf(member.typeName)])),
    };
  }
}
