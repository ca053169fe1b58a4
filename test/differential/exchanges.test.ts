import { expect } from "chai";
import { describeVariant, runVariant, VARIANTS } from "./exchanges.ts";

describe("the exchanges against the reference interpreter", () => {
  // Every third variant meets each pair of choices. scripts/weaver/differential.ts plays them all.
  for (const variant of VARIANTS.filter((_, index) => index % 3 === 0)) {
    it(describeVariant(variant), async () => {
      for (const [bug, { violations, finished }] of Object.entries(
        await runVariant(variant, variant.isBuggy ? 2 : 4),
      )) {
        if (variant.isBuggy) {
          expect(violations, `violations without the check "${bug}"`).to.be.above(0);
        } else {
          expect(violations, "violations").to.equal(0);
          expect(finished, "monitored exchanges that finished").to.be.above(0);
        }
      }
    });
  }
});
