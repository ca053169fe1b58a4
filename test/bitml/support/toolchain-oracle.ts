import * as rules from "./literal-rules.ts";
import { holds } from "./literal-rules.ts";
import { DEPOSITS, NAMES, printBranch, SECRETS, upTo } from "./random-contract.ts";
import { binary, total, unary } from "./random-formula.ts";

// The toolchain's runs, taken literally: every reveal and authorisation is given or refused by a move of its own.

const MAUDE = { "!": "~", "&": "/\\\\", "|": "\\\\/", "->": "->", F: "<>", G: "[]", U: "U" };

function printMaude({ op, operands, secret, size, participant, sign, amount }) {
  const [left, right] = operands?.map(printMaude) ?? [];
  if (operands) return right === undefined ? `(${MAUDE[op]} ${left})` : `(${left} ${MAUDE[op]} ${right})`;
  if (op === "total") return `${NAMES[participant]} has-deposit${sign} ${amount * 1e8} satoshi`;
  return op === "liquidated" ? "contract-free" : `${SECRETS[secret]} ${op} ${size ?? ""}`;
}

const printAction = ({ kind, by, secret, deposit, branch }) =>
  `"${NAMES[by]}" (${kind} ${SECRETS[secret] ?? DEPOSITS[deposit] ?? (branch ? printBranch(branch) : "")})`;

export function randomFileQuery(random, contract) {
  const { participants, owners, volatile, nodes } = contract;
  const deeds = [
    ...owners.map((by, secret) => ({ kind: "do-reveal", by, secret })),
    ...upTo(participants).map((by) => ({ kind: "do-auth", by })),
    ...nodes.flatMap(({ branches }) =>
      branches.flatMap((branch) => branch.signers.map((by) => ({ kind: "do-auth", by, branch }))),
    ),
  ];
  const others = [
    ...owners.map((by, secret) => ({ kind: "not-reveal", by, secret })),
    ...volatile.flatMap((by, deposit) =>
      ["not-destroy", "not-destroy", "do-destroy"].map((kind) => ({ kind, by, deposit })),
    ),
  ];
  const strategies = upTo(random.below(4)).map(() =>
    others.length > 0 && random.chance(0.3)
      ? { action: random.pick(others) }
      : { action: random.pick(deeds), condition: random.chance(0.2) ? random.pick(deeds) : undefined },
  );
  const options = strategies
    .map(
      ({ action, condition }) =>
        `(strategy ${printAction(action)}${condition ? ` if (${printAction(condition)})` : ""})`,
    )
    .join(" ");

  function formula(size) {
    if (size > 0) {
      const op = random.pick(["F", "F", "G", "G", "!", "&", "|", "->", "U"]);
      return "FG!".includes(op)
        ? unary(op, formula(size - 1))
        : binary(op, formula(size >> 1), formula((size - 1) >> 1));
    }
    if (owners.length > 0 && random.chance(0.35)) {
      const secret = random.below(owners.length);
      return random.chance(0.7) ? { op: "revealed", secret } : { op: "revealed-size", secret, size: 0 };
    }
    return random.chance(0.3)
      ? { op: "liquidated" }
      : total(random.below(participants), random.pick([">=", ">", "<="]), random.below(3));
  }

  const [participant, amount] = [random.below(participants), 1 + random.below(2)];
  const ltl = formula(1 + random.below(4));
  const [path, head] = random.pick([
    [unary("F", { op: "liquidated" }), "check-liquid"],
    [unary("G", unary("F", total(participant, ">=", amount))), `check "${NAMES[participant]}" has-at-least ${amount}`],
    [ltl, `check-query "${printMaude(ltl)}"`],
  ]);
  const allValues = random.chance(0.6);
  return { path, strategies, allValues, text: `${allValues ? "(auto-generate-secrets) " : ""}(${head} ${options})` };
}

export function toolchainVerdict(contract, { path, strategies, allValues }, mostPositions = Infinity) {
  const { owners, volatile, timeouts } = contract;
  const histories = new rules.Histories(path);
  const unsigned = (branch) => printBranch({ ...branch, signers: [] });
  const covers = (action, deed) =>
    action.kind === deed.kind &&
    action.by === deed.by &&
    action.secret === deed.secret &&
    action.deposit === deed.deposit &&
    (!action.branch || unsigned(action.branch) === unsigned(deed.branch));
  const pledges = (deed) => strategies.filter(({ action }) => covers(action, deed));
  const seen = new Set();

  function allRunsAgree(state, buried, triggered, values, before) {
    const history = histories.extend(
      before,
      (leaf) => rules.atomHolds(contract, "immediate", leaf, state, values),
      false,
    );
    const key = `${rules.stateKey(state)} ${buried} ${triggered} ${values.join()} ${history.id}`;
    if (seen.has(key)) return true;
    if (seen.add(key).size > mostPositions) throw new rules.TooLarge();

    const urgent = rules.firings(state, values).map((next) => [next, buried, triggered]);
    const offer = (deed, given, refusal) => {
      const pledged = pledges(deed);
      const triggers = strategies.reduce(
        (mask, { condition }, at) => (condition && covers(condition, deed) ? mask | (1 << at) : mask),
        triggered,
      );
      if (pledged.length === 0) urgent.push(refusal);
      if (
        pledged.length === 0 ||
        pledged.some((each) => !each.condition || holds(triggered, strategies.indexOf(each)))
      ) {
        urgent.push([given, buried, triggers]);
      }
    };
    for (const [secret, by] of owners.entries()) {
      if (holds(state.revealed | buried, secret) || pledges({ kind: "not-reveal", by, secret }).length > 0) continue;
      const revealed = { ...state, revealed: state.revealed | (1 << secret) };
      offer({ kind: "do-reveal", by, secret }, revealed, [state, buried | (1 << secret), triggered]);
    }
    for (const { signer, branch, given, refused } of rules.openSignatures(state)) {
      offer({ kind: "do-auth", by: signer, branch }, given, [refused, buried, triggered]);
    }
    const optional = [];
    for (const [deposit, by] of volatile.entries()) {
      if (holds(state.spent, deposit) || pledges({ kind: "not-destroy", by, deposit }).length > 0) continue;
      const pledged = pledges({ kind: "do-destroy", by, deposit }).length > 0;
      (pledged ? urgent : optional).push([{ ...state, spent: state.spent | (1 << deposit) }, buried, triggered]);
    }
    if (urgent.length === 0) {
      const time = Math.min(...timeouts.filter((timeout) => timeout > state.time));
      if (time !== Infinity) optional.push([{ ...state, time }, buried, triggered]);
      else if (!histories.satisfies(history)) return false;
    }
    return [...urgent, ...optional].every(([next, gone, done]) => allRunsAgree(next, gone, done, values, history));
  }

  const range = allValues ? upTo(contract.values + 1) : [1];
  const start = { ...rules.emptyState(contract), started: true, live: [rules.instanceOf(contract.root)] };
  return range.every((a) => range.every((b) => allRunsAgree(start, 0, 0, [a, b].slice(0, owners.length), undefined)));
}
