import type { EntryPointDescription } from "./description.ts";
import { planDeclarations } from "./emit/declarations.ts";
import { Firing } from "./emit/firing.ts";
import { planInitialisation } from "./emit/initialisation.ts";
import { Instance } from "./emit/instance.ts";
import { addConstants, planInterface } from "./emit/interface.ts";
import { planRecordReuse } from "./emit/record.ts";
import { Variables } from "./emit/variables.ts";
import type { Placement } from "./place/place.ts";
import { observedFunctions, planCalls } from "./rewrite/calls.ts";
import { checkStipend, planGate } from "./rewrite/gate.ts";
import { Sites } from "./rewrite/sites.ts";
import { planTransfers } from "./rewrite/transfers.ts";
import { planTwins } from "./rewrite/twins.ts";
import { planWrites } from "./rewrite/writes.ts";
import type { Weaving } from "./weaving.ts";

/** Decides every edit to the contract. Returns the entry points that are added. */
export function planWeaving(weaving: Weaving, placements: readonly Placement[]): EntryPointDescription[] {
  const { tracer } = weaving.style;
  const all = placements.map((placement) => new Instance(weaving, placement));
  const runners = all.map((instance) => ({ instance, variables: new Variables(instance), all }));
  const firings = runners.flatMap((runner) => runner.instance.machine.hooks.map((hook) => new Firing(runner, hook)));
  for (const instance of all) {
    addConstants(instance);
    planRecordReuse(instance);
  }
  planDeclarations(weaving);

  const sites = new Sites(weaving);
  const functions = observedFunctions(weaving, sites, firings);
  planWrites(weaving, sites, firings, placements);
  planTransfers(weaving, sites, firings);
  planGate(weaving, sites, functions);
  const entryPoints = tracer ? [] : planTwins(weaving, sites, firings, functions);
  planCalls(weaving, sites, functions);
  planInitialisation(weaving, (hook, code) => sites.happensIn(hook, code));
  checkStipend(weaving, sites);

  if (tracer) weaving.members.add("storage", tracer.members);
  else runners.filter(({ instance }) => !instance.machine.monitor.isBuiltIn).forEach(planInterface);
  return entryPoints;
}
