import { is, typeIdOf, typeStringOf, type Expression, type VariableDeclaration } from "./ast.ts";
import type { NodeOf } from "./ast.ts";
import type { Program } from "./program.ts";

export type TypeDefinition = NodeOf<
  "ContractDefinition" | "StructDefinition" | "EnumDefinition" | "UserDefinedValueTypeDefinition"
>;
export const TYPE_DEFINITIONS = ["StructDefinition", "EnumDefinition", "UserDefinedValueTypeDefinition"] as const;

export type DataLocation = "storage" | "memory" | "calldata";

export interface Type {
  /** As solc prints it, without data locations: `struct Exchange.Deal[]`. */
  readonly text: string;
  /** Undefined for a value type. */
  readonly location?: DataLocation;
  /** The user-defined types that `text` mentions. */
  readonly definitions: readonly TypeDefinition[];
}

const LOCATION = / (storage|memory|calldata)(?: ref| pointer| slice)?/g;

export function elementary(text: string, location?: DataLocation): Type {
  return { text, location, definitions: [] };
}

function isReference(text: string): boolean {
  return /^(?:mapping\(|struct |string$|bytes$)|\]$/.test(text);
}

export function withoutLocations(typeString: string): string {
  // Inside a function type, locations are part of the type.
  return typeString.startsWith("function ") ? typeString : typeString.replace(LOCATION, "");
}

export function typeOf(program: Program, node: Expression | VariableDeclaration): Type {
  const text = withoutLocations(typeStringOf(node));
  const id = typeIdOf(node);
  const definitions = [...id.matchAll(/_\$(\d+)/g)]
    .map((match) => program.node(Number(match[1])))
    .filter((definition) => is(definition, "ContractDefinition", ...TYPE_DEFINITIONS));
  return { text, definitions, location: isReference(text) ? locationOf(node) : undefined };
}

export function locationOf(node: Expression | VariableDeclaration): DataLocation | undefined {
  const id = typeIdOf(node);
  if (id.startsWith("t_mapping")) return "storage";
  return /_(storage|memory|calldata)(?:_ptr)?(?:_slice)?$/.exec(id)?.[1] as DataLocation | undefined;
}

export function inMemory(type: Type): Type {
  return type.location === undefined ? type : { ...type, location: "memory" };
}

function part(whole: Type, text: string, location: DataLocation | undefined): Type {
  return { text, definitions: whole.definitions, location: isReference(text) ? location : undefined };
}

/** The types on either side of `[]`, for a mapping, an array or `bytes`. */
export function indexing(type: Type): { index: Type; element: Type } | undefined {
  const mapping = /^mapping\((.+?) => (.+)\)$/.exec(type.text);
  if (mapping) return { index: part(type, mapping[1]!, "memory"), element: part(type, mapping[2]!, "storage") };
  const element = type.text === "bytes" ? "bytes1" : /^(.+)\[\d*\]$/.exec(type.text)?.[1];
  return element === undefined
    ? undefined
    : { index: elementary("uint256"), element: part(type, element, type.location) };
}

export function isMapping(type: Type): boolean {
  return type.text.startsWith("mapping(") && type.text.endsWith(")");
}

export function canonicalName(definition: TypeDefinition): string {
  return definition.canonicalName ?? definition.name;
}

/** The definition of the type itself, if it is user-defined. */
export function definitionOf(type: Type): TypeDefinition | undefined {
  const name = type.text.replace(/^(?:struct|enum|contract) /, "");
  return type.definitions.find((definition) => canonicalName(definition) === name);
}

export function structMembers(type: Type): readonly VariableDeclaration[] {
  const definition = definitionOf(type);
  return is(definition, "StructDefinition") ? definition.members : [];
}

export function containsMapping(program: Program, type: Type, seen = new Set<TypeDefinition>()): boolean {
  if (type.text.includes("mapping(")) return true;
  return type.definitions.some((definition) => {
    if (!is(definition, "StructDefinition") || seen.has(definition)) return false;
    seen.add(definition);
    return definition.members.some((member) => containsMapping(program, typeOf(program, member), seen));
  });
}

/** Solidity for the type, with `nameOf` spelling each user-defined part. */
export function spellType(type: Type, nameOf: (definition: TypeDefinition) => string): string {
  return type.text.replace(
    /(?:(?:struct|enum|contract) )?([A-Za-z_$][\w$.]*)(?: ref\b| pointer\b)?/g,
    (_, name: string) => {
      const definition = type.definitions.find((candidate) => canonicalName(candidate) === name);
      return definition ? nameOf(definition) : name;
    },
  );
}
