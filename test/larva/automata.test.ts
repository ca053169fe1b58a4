import { expect } from "chai";
import { stage } from "./stage.ts";

const LAMP = `
contract Fitting { function clean() external {} }
contract Lamp is Fitting {
    uint256 public level;
    function dim(uint256 to) public { level = to; to = 0; }
    function dim() external { dim(1); }
    function toggle() external {}
    function half(uint256 n) external pure returns (uint256) { return n / 2; }
}`;

describe("a DEA", () => {
  const lamp = stage(
    "Lamp",
    LAMP,
    `monitor Lamp {
      DEA Use {
        states { Off: initial; On; Blown: bad; Retired: accept; }
        transitions {
          Off -[after(toggle) | ]-> On;
          On -[after(dim(to)) | to > 100]-> Blown;
          On -[after(dim(other)) | other > 50 ~> ]-> Off;
          On -[after(toggle())]-> Off;
          Off -[after(clean)]-> Retired;
          Retired -[before(toggle)]-> Off;
        }
      }
    }`,
  );
  const dim = (to) => lamp.say("dim(uint256)", [to]);

  it("adds no entry point, and ignores an event with no enabled transition", async () => {
    expect(lamp.woven.description.entryPoints).to.deep.equal([]);
    await lamp.twin.both("dim(uint256)", [200]);
    expect(await lamp.stateOf("Use")).to.equal("Off");
    expect((await lamp.twin.both("half", [8])).results).to.deep.equal([4n]);
  });

  it("takes one step for an event, however its transitions spell it", async () => {
    await lamp.say("toggle");
    expect(await lamp.stateOf("Use")).to.equal("On");
    await dim(60);
    expect(await lamp.stateOf("Use")).to.equal("Off");
  });

  it("takes the first enabled transition, and reverts in a bad state when there is no reparation", async () => {
    await lamp.say("toggle");
    expect(await dim(101)).to.equal("violation: after dim(uint256) in On");
  });

  it("sees inherited functions, and can leave an accepting state", async () => {
    await lamp.say("clean");
    expect(await lamp.stateOf("Use")).to.equal("Retired");
    await lamp.say("toggle");
    expect(await lamp.stateOf("Use")).to.equal("On");
  });
});

describe("several automata, monitors and files", () => {
  const announcer = (name) => `
    DEA ${name} {
      states { Idle: initial; }
      transitions {
        Idle -[before(toggle) ~> emit Said("before ${name}");]-> Idle;
        Idle -[after(toggle) ~> emit Said("after ${name}");]-> Idle;
      }
    }`;
  const lamp = stage("Lamp", LAMP, [
    `monitor Lamp {
      declarations {
        event Said(string what);
        uint256 public dims;
        function count() private { dims += 1; }
      }
      initialization { dims = 10; }
      ${announcer("One")}
      ${announcer("Two")}
    }

    /** A second block, with a star in its comment. */
    monitor Lamp {
      satisfaction { emit Said("satisfied"); }
      reparation { emit Said(LARVA_automaton == LARVA_Dimming && LARVA_state == LARVA_Dimming_Blown ? "again" : "blown"); }
      DEA Cleaning { states { Dirty: initial; Clean: accept; } transitions { Dirty -[after(clean)]-> Clean; } }
      DEA Dimming {
        states { Bright: initial; Dimmed: accept; Blown: bad; }
        transitions {
          Bright, Blown -[after(dim(to)) | to > 100]-> Blown;
          Bright, Blown -[after(dim(to)) ~> count();]-> Dimmed;
        }
      }
    }`,
    `monitor Lamp {
      transaction Visit {
        states { Start: initial; Cleaned; Done: accept; }
        transitions { Start -[after(clean)]-> Cleaned; Cleaned -[after(dim())]-> Done; }
      }
    }`,
  ]);

  it("runs them in reverse order before a call, and in order after it", async () => {
    expect(await lamp.say("toggle")).to.equal("before Two, before One, after One, after Two");
  });

  it("shares declarations, which initialisation sets", async () => {
    await lamp.say("dim()");
    expect(await lamp.woven.read("dims")).to.equal(11n);
  });

  it("is satisfied only when every DEA of the block accepts", async () => {
    expect(await lamp.say("dim(uint256)", [5])).to.equal("");
    expect(await lamp.say("clean")).to.equal("satisfied");
  });

  it("repairs on each landing in a bad state, and can leave it", async () => {
    expect(await lamp.say("dim(uint256)", [101])).to.equal("blown");
    expect(await lamp.say("dim(uint256)", [102])).to.equal("again");
    expect(await lamp.woven.read("level")).to.equal(102n);
    expect(await lamp.say("dim(uint256)", [3])).to.equal("");
    expect(await lamp.stateOf("Dimming")).to.equal("Dimmed");
  });

  it("keeps the DEAs on whether or not the transaction beside them is monitored", async () => {
    await lamp.say("clean");
    expect([await lamp.stateOf("Cleaning"), await lamp.stateOf("Visit")]).to.deep.equal(["Clean", "Start"]);
    await lamp.say("cleanMonitored");
    expect(await lamp.say("cleanMonitored")).to.equal("violation: after clean in Cleaned");
  });
});
