import { parseModel, type Model } from "./model.ts";
import { SolverDied, type Session } from "./session.ts";

/** `built-in` is Z3 compiled to WebAssembly. The others are programs on the PATH. */
export const SOLVER_NAMES = ["built-in", "z3", "cvc5", "bitwuzla"] as const;
export type SolverName = (typeof SOLVER_NAMES)[number];

export interface Query {
  /** SMT-LIB commands: the logic, declarations and assertions, without `(check-sat)`. */
  readonly text: string;
  /** The integer, Boolean and bit-vector constants whose values a `sat` answer should carry. */
  readonly variables: readonly string[];
  readonly timeoutMs: number;
}

export type Answer =
  | { readonly status: "sat"; readonly model: Model }
  | { readonly status: "unsat" }
  | { readonly status: "unknown"; readonly reason: "timeout" | "gave-up" | "crashed" };

export interface Solver {
  readonly name: SolverName;
  /** Queries share nothing, and are answered in the order asked. */
  check(query: Query): Promise<Answer>;
  /** Frees the solver's memory; a later `check` starts it again. An idle solver never keeps the process alive. */
  close(): void;
}

async function startSession(name: SolverName): Promise<Session> {
  if (name === "built-in") return (await import("./wasm-session.ts")).startWasmSession();
  return (await import("./native-session.ts")).startNativeSession(name);
}

async function ask(session: Session, { text, variables }: Query): Promise<Answer> {
  const reply = (await session.send(`(set-option :produce-models true)\n${text}\n(check-sat)`)).trim();
  if (reply === "unsat") return { status: "unsat" };
  if (reply === "unknown") return { status: "unknown", reason: "gave-up" };
  // Solvers carry on after an error, so an answer that follows one is about some other formula.
  if (reply !== "sat") throw new Error(`the solver rejected a query: ${reply}`);
  const values = variables.length === 0 ? "" : await session.send(`(get-value (${variables.join(" ")}))`);
  return { status: "sat", model: parseModel(values) };
}

/** Nothing is loaded or started before the first query. */
export function createSolver(name: SolverName = "built-in"): Solver {
  let session: Session | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function close(): void {
    session?.stop();
    session = undefined;
  }

  async function checkNow(query: Query): Promise<Answer> {
    session ??= await startSession(name);
    let timer: NodeJS.Timeout | undefined;
    // The solvers' own time limits are only polled, and some procedures never poll, so we stop them from outside.
    const timeout = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), Math.min(query.timeoutMs, 2 ** 31 - 1));
    });
    let answer: Answer | undefined;
    try {
      answer = await Promise.race([ask(session, query), timeout]);
      return answer ?? { status: "unknown", reason: "timeout" };
    } catch (cause) {
      if (!(cause instanceof SolverDied)) throw cause;
      return { status: "unknown", reason: "crashed" };
    } finally {
      clearTimeout(timer);
      if (answer === undefined || !session.reset()) close();
    }
  }

  function check(query: Query): Promise<Answer> {
    const answer = queue.then(() => checkNow(query));
    queue = answer.catch(() => undefined);
    return answer;
  }

  return { name, check, close };
}
