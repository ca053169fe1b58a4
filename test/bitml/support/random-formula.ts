import { NAMES, SECRETS, upTo } from "./random-contract.ts";

// A formula is { op, ... }: an atom by its name, or one of ! & | -> X F G U, or "can" with its members.

export const unary = (op, operand) => ({ op, operands: [operand] });
export const binary = (op, left, right) => ({ op, operands: [left, right] });
export const can = (members, path) => ({ op: "can", members, operands: [path] });
export const total = (participant, sign, amount) => ({ op: "total", participant, sign, amount });

export function printFormula({ op, operands, members, secret, participant, sign, amount, height }) {
  const [left, right] = operands?.map(printFormula) ?? [];
  if (op === "can") return `(<<${members.map((member) => NAMES[member]).join()}>> ${left})`;
  if (operands) return right === undefined ? `(${op} ${left})` : `(${left} ${op} ${right})`;
  if (op === "total") return `total(${NAMES[participant]}) ${sign} ${amount}`;
  const argument = SECRETS[secret] ?? NAMES[participant] ?? height;
  return argument === undefined ? op : `${op}(${argument})`;
}

export function randomFormula(random, { participants, owners, timeouts }) {
  const someone = () => random.below(participants);
  const paid = () => total(someone(), ">=", 1 + random.below(2));
  const coalition = () => (random.chance(0.5) ? [someone()] : random.subset(participants, 0.6));

  function atom() {
    const kind = random.below(20);
    if (kind < 6 && owners.length > 0) {
      const op = random.pick(["revealed", "revealed", "revealed", "valid", "invalid", "committed"]);
      return { op, secret: random.below(owners.length) };
    }
    if (kind < 11) return total(someone(), random.pick([">=", ">=", ">", "=", "<", "<="]), random.below(3));
    if (kind < 13) return paid();
    if (kind < 16) return { op: "liquidated" };
    if (kind < 17) return { op: "initialized" };
    if (kind < 19 || random.chance(0.6)) return { op: "expired", height: random.pick([1, ...timeouts, ...timeouts]) };
    return { op: "done", participant: someone() };
  }

  function path(size, nesting) {
    if (size <= 0) return nesting > 0 && random.chance(0.6) ? state(nesting - 1) : atom();
    const op = random.pick(["F", "F", "F", "G", "G", "G", "!", "!", "&", "|", "->", "U", "U", "X"]);
    if ("FG!X".includes(op)) return unary(op, path(size - 1, nesting));
    const share = random.below(size);
    return binary(op, path(share, nesting), path(size - 1 - share, nesting));
  }

  // Half the formulas have the shapes that users write, which are also those with procedures of their own.
  function state(nesting) {
    const ending = () =>
      random.pick([
        { op: "liquidated" },
        paid(),
        binary("&", { op: random.pick(["liquidated", "initialized"]) }, paid()),
      ]);
    const assumptions = () =>
      upTo(random.below(3))
        .filter(() => owners.length > 0)
        .map(() => ({ op: random.pick(["valid", "valid", "revealed"]), secret: random.below(owners.length) }))
        .reduce((left, right) => binary("&", left, right), { op: "initialized" });
    const shape = random.below(11);
    if (shape === 0) return can(coalition(), unary("F", ending()));
    if (shape === 1) return can(coalition(), unary("F", unary("G", paid())));
    if (shape === 5 && nesting > 0) {
      const members = coalition();
      const goal = unary("F", random.chance(0.7) ? ending() : unary("G", paid()));
      return can(members, unary("G", binary("->", { op: "initialized" }, can(members, goal))));
    }
    if (shape < 5 && nesting > 0) {
      const ability = shape === 2 ? can(coalition(), unary("F", { op: "liquidated" })) : state(nesting - 1);
      const premise = shape === 4 ? binary("&", assumptions(), unary("!", atom())) : assumptions();
      return can(shape === 2 || random.chance(0.6) ? [] : coalition(), unary("G", binary("->", premise, ability)));
    }
    const operand = path(random.below(4), nesting);
    const quantified = can(coalition(), random.chance(0.8) ? unary(random.pick(["F", "G"]), operand) : operand);
    return random.chance(0.2) ? unary("!", quantified) : quantified;
  }

  return state(random.pick([0, 0, 1, 1, 1, 2]));
}

/** Asks A and B together, in mid-play, to act on what only one of them knows. */
export function signallingFormula(random, { participants, owners }) {
  const secret = random.below(owners.length);
  const paid = () => unary("F", total(random.below(participants), ">=", 1 + random.below(2)));
  const outcome = () => (random.chance(0.7) ? paid() : unary("!", paid()));
  const cases = ["valid", "invalid"].map((op) => binary("->", { op, secret }, outcome()));
  const goal = random.chance(0.7) ? binary("&", ...cases) : outcome();
  const silent = unary("G", unary("!", { op: "revealed", secret }));
  const ability = can([0, 1], random.chance(0.5) ? binary("&", goal, silent) : goal);
  const started = { op: "initialized" };
  const moment = random.pick([started, binary("&", started, { op: "done", participant: random.below(participants) })]);
  if (random.chance(0.5)) return can([], binary("U", unary("!", started), binary("&", started, ability)));
  return can(
    random.subset(participants, 0.4),
    unary("G", binary("->", moment, random.chance(0.5) ? ability : unary("!", ability))),
  );
}

/** Alternates quantifiers, which is what makes the number of blocks before a timeout matter. */
export function alternatingFormula(random, { participants }) {
  let formula = total(random.below(participants), ">=", 1);
  for (const level of upTo(2 + random.below(3))) {
    const temporal = (level % 2 === 0) !== random.chance(0.15) ? "F" : "G";
    formula = can(random.chance(0.85) ? [random.below(participants)] : [], unary(temporal, formula));
  }
  return formula;
}
