// Checks the three parts of the atomic swap, and a flawed copy of each: npm run swap
// It succeeds only if each part passes and each flaw is caught.
import { checkBitml } from "../../src/bitml/index.ts";
import { ExitStatus, type Verdict } from "../../src/io/command.ts";
import { readSource } from "../../src/io/read-source.ts";
import type { Source } from "../../src/diagnostics/source.ts";
import { verifyScript } from "../../src/script/index.ts";
import { playLock } from "./play-lock.ts";

interface Finding {
  /** `tested` is for what ran without a fault, which is no proof. */
  readonly verdict: Verdict | "tested";
  readonly text: string;
}

const VERDICT_OF_ASSERTION = { proved: "holds", refuted: "fails", undecided: "undecided" } as const;

// The file's own queries would cover only the runs in which a secret is revealed at once or never.
const BITCOIN_PROPERTIES = [
  "liquid(Alice)",
  "liquid(Bob)",
  "guarantees(Alice, 1)",
  "<<Bob>> F (revealed(s) | total(Bob) >= 1)",
];

const read = (path: string): Source => readSource(path, Infinity);
const part = (name: string): Source => read(`contracts/atomic-swap/${name}`);

async function checkLock(lock: Source): Promise<Finding[]> {
  const spec = read("monitors/atomic-swap/TokenLock.dea");
  const { calls, violations } = await playLock(lock, spec, [read("contracts/Token.sol"), read("contracts/IERC20.sol")]);
  if (violations.length > 0) return violations.map((text) => ({ verdict: "fails", text }));
  return [{ verdict: "tested", text: `no violation in ${calls} calls: claims and refunds, in every order` }];
}

async function checkContract(contract: Source): Promise<Finding[]> {
  return checkBitml(contract, { formulas: BITCOIN_PROPERTIES }).results.map(({ verdict, query }) => ({
    verdict,
    text: query,
  }));
}

async function checkScript(script: Source): Promise<Finding[]> {
  const { assertions, findings, undecided } = await verifyScript(script);
  return [
    ...assertions.map(({ status, label }) => ({ verdict: VERDICT_OF_ASSERTION[status], text: label })),
    ...findings.map(({ message }) => ({ verdict: "fails" as const, text: message })),
    ...undecided.map(({ message }) => ({ verdict: "undecided" as const, text: message })),
  ];
}

const lock = part("TokenLock.sol");
const parts = [
  {
    title: "The Ethereum lock, run with its monitor",
    check: checkLock,
    sound: lock,
    flaw: "refund does not wait for the timeout",
    flawed: { ...lock, text: lock.text.replace(/require.*"too early"\);/, "") },
  },
  {
    title: "The Bitcoin contract, model-checked",
    check: checkContract,
    sound: part("swap.rkt"),
    flaw: "the refund needs Alice's consent",
    flawed: part("swap-flawed.rkt"),
  },
  {
    title: "The Bitcoin locking script, proved",
    check: checkScript,
    sound: part("lock.bs"),
    flaw: "the secret may have any size",
    flawed: part("lock-flawed.bs"),
  },
];

let isAsExpected = true;
for (const { title, check, sound, flaw, flawed } of parts) {
  console.log(`${title} (${sound.path})`);
  const findings = await check(sound);
  for (const { verdict, text } of findings) console.log(`  ${verdict.padEnd(7)} ${text}`);
  console.log(`  With a flaw: ${flaw}`);
  const caught = (await check(flawed)).filter(({ verdict }) => verdict === "fails");
  for (const { text } of caught) console.log(`  caught  ${text}`);
  console.log(caught.length === 0 ? "  missed\n" : "");
  isAsExpected &&=
    caught.length > 0 &&
    findings.length > 0 &&
    findings.every(({ verdict }) => verdict === "holds" || verdict === "tested");
}

console.log(isAsExpected ? "Each part passes, and each flaw is caught." : "A part fails, or a flaw was missed.");
console.log("This does not prove the swap as a whole safe: see docs/atomic-swap.md.");
if (!isAsExpected) process.exitCode = ExitStatus.finding;
