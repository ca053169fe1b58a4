import { parentPort } from "node:worker_threads";
import { init, type Z3_context } from "z3-solver";

export interface Request {
  readonly commands: string;
  /** Whether to forget earlier commands first. */
  readonly fresh: boolean;
}

const { Z3, em } = await init();
let context: Z3_context | undefined;

function newContext(): Z3_context {
  const config = Z3.mk_config();
  const created = Z3.mk_context(config);
  Z3.del_config(config);
  return created;
}

// The package's asynchronous wrapper frees the text while Z3 still reads it, so we call the C function ourselves.
function evaluate(commands: string): string {
  const bytes = new TextEncoder().encode(`${commands}\0`);
  const address: number = em._malloc(bytes.length);
  em.HEAPU8.set(bytes, address);
  const reply: string = em.ccall("Z3_eval_smtlib2_string", "string", ["number", "number"], [context, address]);
  em._free(address);
  return reply;
}

parentPort!.on("message", ({ commands, fresh }: Request) => {
  if (fresh) {
    if (context !== undefined) Z3.del_context(context);
    context = newContext();
  }
  parentPort!.postMessage(evaluate(commands));
});
