// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Woven by Weft from FlawedExchange in contracts/demo/FlawedExchange.sol, and monitors/demo/FlawedExchange.dea.

import {IERC20} from "../IERC20.sol";

/// A token exchange with a bug put in on purpose, for scripts/demo.ts. Do not use it with real funds.
contract MonitoredFlawedExchange {
    /// What one party gives.
    struct Leg {
        address giver;
        bool delivered;
        bool collected;
        IERC20 token;
        uint256 amount;
    }

    struct Deal {
        Leg a;
        Leg b;
    }

    uint256 public dealCount;
    mapping(uint256 => Deal) private deals;

    function proposeExchange(address partyB, IERC20 tokenA, uint256 amountA, IERC20 tokenB, uint256 amountB)
        public /* was external */
        returns (uint256 id)
    {
        id = ++dealCount;
        Deal storage weftRecord = deals[id];
        _weftAssignLeg(Leg(msg.sender, false, false, tokenA, amountA), weftRecord.a);
        _weftAssignLeg(Leg(partyB, false, false, tokenB, amountB), deals[id].b);
        // Weft: Swap, after proposeExchange (monitors/demo/FlawedExchange.dea:16)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (uint32(msg.sig) == uint32(WEFT_PROPOSE_EXCHANGE_MONITORED)) {
                _weftSwapAfterProposeExchange(_weftSlotOf(weftRecord), id, weftWord, 1);
            } else if (int256(weftWord) < 0) {
                _weftSwapAfterProposeExchange(_weftSlotOf(weftRecord), id, weftWord, 0);
            }
        }
    }

    function deliverA(uint256 id) external {
        Deal storage weftRecord = deals[id];
        _deliver(weftRecord.a);
        // Weft: Swap, after deliverA (monitors/demo/FlawedExchange.dea:17)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterDeliverA(_weftSlotOf(weftRecord), id, weftWord);
            }
        }
    }

    function deliverB(uint256 id) external {
        Deal storage weftRecord = deals[id];
        _deliver(weftRecord.b);
        // Weft: Swap, after deliverB (monitors/demo/FlawedExchange.dea:18)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 3))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterDeliverB(_weftSlotOf(weftRecord), id);
            }
        }
    }

    function collectA(uint256 id) external {
        Deal storage weftRecord = deals[id];
        _collect(weftRecord.a, deals[id].b);
        // Weft: Swap, after collectA (monitors/demo/FlawedExchange.dea:21)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterCollectA(_weftSlotOf(weftRecord), id, weftWord);
            }
        }
    }

    function collectB(uint256 id) external {
        Deal storage weftRecord = deals[id];
        _collect(weftRecord.b, deals[id].a);
        // Weft: Swap, after collectB (monitors/demo/FlawedExchange.dea:22)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterCollectB(_weftSlotOf(weftRecord), id, weftWord);
            }
        }
    }

    function _deliver(Leg storage own) private {
        require(msg.sender == own.giver, "not this party");
        require(!own.delivered, "already delivered");
        own.delivered = true;
        require(own.token.transferFrom(msg.sender, address(this), own.amount), "transfer failed");
    }

    function _collect(Leg storage own, Leg storage other) private {
        require(msg.sender == own.giver, "not this party");
        // The bug: own.delivered is never checked.
        require(other.delivered && !other.collected, "nothing to collect");
        other.collected = true;
        require(other.token.transfer(msg.sender, other.amount), "transfer failed");
    }

    // ---- Weft: names ----

    // Swap (monitors/demo/FlawedExchange.dea:3): its id, its states and its events.
    bytes4 private constant LARVA_Swap = 0x65d11779;
    uint256 private constant LARVA_Swap_Start = 0;
    uint256 private constant LARVA_Swap_Proposed = 1;
    uint256 private constant LARVA_Swap_DeliveredA = 2;
    uint256 private constant LARVA_Swap_DeliveredB = 3;
    uint256 private constant LARVA_Swap_Delivered = 4;
    uint256 private constant LARVA_Swap_CollectedA = 5;
    uint256 private constant LARVA_Swap_CollectedB = 6;
    uint256 private constant LARVA_Swap_Done = 7;
    uint256 private constant LARVA_Swap_after_proposeExchange = 0;
    uint256 private constant LARVA_Swap_after_deliverA = 1;
    uint256 private constant LARVA_Swap_after_deliverB = 2;
    uint256 private constant LARVA_Swap_after_collectA = 3;
    uint256 private constant LARVA_Swap_after_collectB = 4;

    /// @notice A monitor objected to the event `trigger`, which came while its instance `key` was in `state`.
    error MonitorViolation(bytes4 automaton, uint256 state, uint256 trigger, bytes32 key);

    bytes4 private constant WEFT_PROPOSE_EXCHANGE_MONITORED = 0x3daa5e97; // proposeExchangeMonitored(address,address,uint256,address,uint256)

    // The slot of deals.
    uint256 private constant WEFT_DEALS_SLOT = 0x1;

    // ---- Weft: entry points ----

    /// @notice The same as `proposeExchange`, and the Swap that it starts is monitored.
    function proposeExchangeMonitored(
        address partyB,
        IERC20 tokenA,
        uint256 amountA,
        IERC20 tokenB,
        uint256 amountB
    ) external returns (uint256 id) {
        return proposeExchange(partyB, tokenA, amountA, tokenB, amountB);
    }

    /// @notice The state of Swap, as one of the LARVA_Swap_ constants.
    function swapState(uint256 id) external view returns (uint256) {
        uint256 base = _weftSwapBase(id);
        return ((_weftLoad(base, 0) >> 247) & 0xff);
    }

    /// @notice Whether this Swap is monitored.
    function isSwapMonitored(uint256 id) external view returns (bool) {
        uint256 base = _weftSwapBase(id);
        return (_weftLoad(base, 0) >> 255) != 0;
    }

    // ---- Weft: observed code ----

    // Stands in for the code at contracts/demo/FlawedExchange.sol:30, and for any like it.
    function _weftAssignLeg(Leg memory newValue, Leg storage target) private {
        // Member by member, which leaves the monitor's bits in the padding alone.
        target.giver = newValue.giver;
        target.delivered = newValue.delivered;
        target.collected = newValue.collected;
        target.token = newValue.token;
        target.amount = newValue.amount;
    }

    // ---- Weft: transitions ----

    function _weftSwapViolation(uint256 state, uint256 trigger, uint256 id) private pure {
        revert MonitorViolation(LARVA_Swap, state, trigger, bytes32(id));
    }

    // Forgets the key's Swap, and begins a new one if flag is 1. The caller stores the result.
    function _weftSwapRestart(uint256 base, uint256 word, uint256 flag) private returns (uint256) {
        _weftStore(base, 3, (_weftLoad(base, 3) & ~(uint256(0x1) << 255)) | (flag << 255));
        return (word & ~(uint256(0x1ff) << 247)) | (flag << 255);
    }

    // Swap: after proposeExchange
    function _weftSwapAfterProposeExchange(uint256 base, uint256 id, uint256 word, uint256 monitored) private {
        uint256 state = ((word >> 247) & 0xff);
        if (!((word >> 255) == 0 || state == LARVA_Swap_Done))
            _weftSwapViolation(state, LARVA_Swap_after_proposeExchange, id);
        word = _weftSwapRestart(base, word, monitored);
        if (monitored == 0) {
            assembly {
                sstore(add(base, 0), word)
            }
            return;
        }
        // Start -> Proposed (monitors/demo/FlawedExchange.dea:16)
        word ^= (LARVA_Swap_Start ^ LARVA_Swap_Proposed) << 247;
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Swap: after deliverA
    function _weftSwapAfterDeliverA(uint256 base, uint256 id, uint256 word) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Proposed) {
            // Proposed -> DeliveredA (monitors/demo/FlawedExchange.dea:17)
            word ^= (LARVA_Swap_Proposed ^ LARVA_Swap_DeliveredA) << 247;
        } else if (state == LARVA_Swap_DeliveredB) {
            // DeliveredB -> Delivered (monitors/demo/FlawedExchange.dea:20)
            word ^= (LARVA_Swap_DeliveredB ^ LARVA_Swap_Delivered) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverA, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Swap: after deliverB
    function _weftSwapAfterDeliverB(uint256 base, uint256 id) private {
        uint256 word = _weftLoad(base, 0);
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Proposed) {
            // Proposed -> DeliveredB (monitors/demo/FlawedExchange.dea:18)
            word ^= (LARVA_Swap_Proposed ^ LARVA_Swap_DeliveredB) << 247;
        } else if (state == LARVA_Swap_DeliveredA) {
            // DeliveredA -> Delivered (monitors/demo/FlawedExchange.dea:19)
            word ^= (LARVA_Swap_DeliveredA ^ LARVA_Swap_Delivered) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverB, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Swap: after collectA
    function _weftSwapAfterCollectA(uint256 base, uint256 id, uint256 word) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Delivered) {
            // Delivered -> CollectedA (monitors/demo/FlawedExchange.dea:21)
            word ^= (LARVA_Swap_Delivered ^ LARVA_Swap_CollectedA) << 247;
        } else if (state == LARVA_Swap_CollectedB) {
            // CollectedB -> Done (monitors/demo/FlawedExchange.dea:24)
            word ^= (LARVA_Swap_CollectedB ^ LARVA_Swap_Done) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectA, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Swap: after collectB
    function _weftSwapAfterCollectB(uint256 base, uint256 id, uint256 word) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Delivered) {
            // Delivered -> CollectedB (monitors/demo/FlawedExchange.dea:22)
            word ^= (LARVA_Swap_Delivered ^ LARVA_Swap_CollectedB) << 247;
        } else if (state == LARVA_Swap_CollectedA) {
            // CollectedA -> Done (monitors/demo/FlawedExchange.dea:23)
            word ^= (LARVA_Swap_CollectedA ^ LARVA_Swap_Done) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectB, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // ---- Weft: storage ----

    function _weftLoad(uint256 base, uint256 offset) private view returns (uint256 word) {
        assembly {
            word := sload(add(base, offset))
        }
    }

    function _weftStore(uint256 base, uint256 offset, uint256 word) private {
        assembly {
            sstore(add(base, offset), word)
        }
    }

    function _weftSlotOf(Deal storage pointer) private pure returns (uint256 place) {
        assembly {
            place := pointer.slot
        }
    }

    // The slot from which deals[id].a.giver is counted.
    function _weftSwapBase(uint256 id) private pure returns (uint256 place) {
        assembly ("memory-safe") {
            mstore(0, id)
            mstore(32, WEFT_DEALS_SLOT)
            place := keccak256(0, 64)
        }
    }
}
