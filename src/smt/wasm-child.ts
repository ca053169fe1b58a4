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

// The package's asynchronous wrapper frees the text while Z3 still reads it, so we hold the text ourselves.
async function evaluate(commands: string): Promise<string> {
  const bytes = new TextEncoder().encode(`${commands}\0`);
  const address: number = em._malloc(bytes.length);
  em.HEAPU8.set(bytes, address);
  const reply: string = await em.async_call(() =>
    em.ccall("async_Z3_eval_smtlib2_string", "void", ["number", "number"], [context, address]),
  );
  em._free(address);
  return reply;
}

// Z3 searches on another thread, so this one notices if the parent is killed.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

process.on("message", async ({ commands, fresh }: Request) => {
  if (fresh) {
    if (context !== undefined) Z3.del_context(context);
    context = newContext();
  }
  process.send!(await evaluate(commands));
});
