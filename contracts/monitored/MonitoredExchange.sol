// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Woven by Weft from Exchange in contracts/Exchange.sol, and monitors/Exchange.dea.

import {IERC20} from "../IERC20.sol";

/// Escrows any number of concurrent token exchanges, each known by its id. A proposes, B accepts,
/// both deliver in any number of parts, and once everything is in, both collect in any number of parts.
/// A benchmark input: there is no cancellation or timeout, so do not use it with real funds.
contract MonitoredExchange {
    enum Status { None, Proposed, Accepted }

    struct Deal {
        address partyA;
        address partyB;
        IERC20 tokenA; // what A gives
        IERC20 tokenB; // what B gives
        uint256 amountA;
        uint256 amountB;
        Status status;
        uint256 deliveredA; // of tokenA, by A
        uint256 deliveredB; // of tokenB, by B
        uint256 collectedA; // of tokenB, by A
        uint256 collectedB; // of tokenA, by B
    }

    uint256 public dealCount;
    mapping(uint256 => Deal) public deals;

    event Proposed(uint256 indexed id, address indexed partyA, address indexed partyB);
    event Accepted(uint256 indexed id);
    event Delivered(uint256 indexed id, address indexed party, uint256 amount);
    event Collected(uint256 indexed id, address indexed party, uint256 amount);
    event Completed(uint256 indexed id);

    /// The caller (A) offers `amountA` of `tokenA` to `partyB` for `amountB` of `tokenB`.
    /// Ids start at 1 and are never reused.
    function proposeExchange(address partyB, IERC20 tokenA, uint256 amountA, IERC20 tokenB, uint256 amountB)
        public /* was external */
        returns (uint256 id)
    {
        require(amountA > 0 && amountB > 0, "zero amount");
        id = ++dealCount;
        Deal storage deal = deals[id];
        deal.partyA = msg.sender;
        deal.partyB = partyB;
        deal.tokenA = tokenA;
        deal.tokenB = tokenB;
        deal.amountA = amountA;
        deal.amountB = amountB;
        deal.status = Status.Proposed;
        emit Proposed(id, msg.sender, partyB);
        // Weft: Swap, after proposeExchange (monitors/Exchange.dea:23)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(deal.slot, 6))
            }
            if (uint32(msg.sig) == uint32(WEFT_PROPOSE_EXCHANGE_MONITORED)) {
                _weftSwapAfterProposeExchange(_weftSlotOf(deal), id, weftWord, 1);
            } else if (int256(weftWord) < 0) {
                _weftSwapAfterProposeExchange(_weftSlotOf(deal), id, weftWord, 0);
            }
        }
    }

    /// B agrees to the proposed terms.
    function acceptExchange(uint256 id) external {
        Deal storage deal = deals[id];
        require(msg.sender == deal.partyB, "not party B");
        require(deal.status == Status.Proposed, "not proposed");
        deal.status = Status.Accepted;
        emit Accepted(id);
        // Weft: Swap, after acceptExchange (monitors/Exchange.dea:24)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(deal.slot, 6))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterAcceptExchange(_weftSlotOf(deal), id, weftWord);
            }
        }
    }

    /// A pays some of its tokens into escrow.
    function deliverA(uint256 id, uint256 amount) external {
        Deal storage deal = deals[id];
        require(msg.sender == deal.partyA, "not party A");
        require(deal.status == Status.Accepted, "not accepted");
        require(amount > 0 && amount <= deal.amountA - deal.deliveredA, "bad amount");
        deal.deliveredA += amount;
        _pull(id, deal.tokenA, amount);
        // Weft: Swap, after deliverA (monitors/Exchange.dea:26)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(deal.slot, 6))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterDeliverA(_weftSlotOf(deal), id, weftWord, amount);
            }
        }
    }

    /// B pays some of its tokens into escrow.
    function deliverB(uint256 id, uint256 amount) external {
        Deal storage deal = deals[id];
        require(msg.sender == deal.partyB, "not party B");
        require(deal.status == Status.Accepted, "not accepted");
        require(amount > 0 && amount <= deal.amountB - deal.deliveredB, "bad amount");
        deal.deliveredB += amount;
        _pull(id, deal.tokenB, amount);
        // Weft: Swap, after deliverB (monitors/Exchange.dea:28)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(deal.slot, 6))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterDeliverB(_weftSlotOf(deal), id, weftWord, amount);
            }
        }
    }

    /// A takes some of the tokens that B delivered.
    function collectA(uint256 id, uint256 amount) external {
        Deal storage deal = deals[id];
        require(msg.sender == deal.partyA, "not party A");
        require(_bothDelivered(deal), "not fully delivered");
        require(amount > 0 && amount <= deal.amountB - deal.collectedA, "bad amount");
        deal.collectedA += amount;
        _payOut(id, deal.tokenB, amount);
        // Weft: Swap, after collectA (monitors/Exchange.dea:35)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(deal.slot, 0))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterCollectA(_weftSlotOf(deal), id, amount);
            }
        }
    }

    /// B takes some of the tokens that A delivered.
    function collectB(uint256 id, uint256 amount) external {
        Deal storage deal = deals[id];
        require(msg.sender == deal.partyB, "not party B");
        require(_bothDelivered(deal), "not fully delivered");
        require(amount > 0 && amount <= deal.amountA - deal.collectedB, "bad amount");
        deal.collectedB += amount;
        _payOut(id, deal.tokenA, amount);
        // Weft: Swap, after collectB (monitors/Exchange.dea:37)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(deal.slot, 1))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterCollectB(_weftSlotOf(deal), id, amount);
            }
        }
    }

    function _bothDelivered(Deal storage deal) private view returns (bool) {
        return deal.deliveredA == deal.amountA && deal.deliveredB == deal.amountB;
    }

    function _pull(uint256 id, IERC20 token, uint256 amount) private {
        emit Delivered(id, msg.sender, amount);
        require(token.transferFrom(msg.sender, address(this), amount), "transfer failed");
    }

    /// Pays the caller, first clearing the deal if this is its last collection.
    function _payOut(uint256 id, IERC20 token, uint256 amount) private {
        Deal storage deal = deals[id];
        emit Collected(id, msg.sender, amount);
        if (deal.collectedA == deal.amountB && deal.collectedB == deal.amountA) {
            _weftDeleteDeal(deals[id]);
            emit Completed(id);
        }
        require(token.transfer(msg.sender, amount), "transfer failed");
    }

    // ---- Weft: names ----

    // Swap (monitors/Exchange.dea:4): its id, its states and its events.
    bytes4 private constant LARVA_Swap = 0xfcab6a7c;
    uint256 private constant LARVA_Swap_Start = 0;
    uint256 private constant LARVA_Swap_Proposed = 1;
    uint256 private constant LARVA_Swap_Accepted = 2;
    uint256 private constant LARVA_Swap_DeliveredA = 3;
    uint256 private constant LARVA_Swap_DeliveredB = 4;
    uint256 private constant LARVA_Swap_Delivered = 5;
    uint256 private constant LARVA_Swap_CollectedA = 6;
    uint256 private constant LARVA_Swap_CollectedB = 7;
    uint256 private constant LARVA_Swap_Done = 8;
    uint256 private constant LARVA_Swap_after_proposeExchange = 0;
    uint256 private constant LARVA_Swap_after_acceptExchange = 1;
    uint256 private constant LARVA_Swap_after_deliverA = 2;
    uint256 private constant LARVA_Swap_after_deliverB = 3;
    uint256 private constant LARVA_Swap_after_collectA = 4;
    uint256 private constant LARVA_Swap_after_collectB = 5;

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
        return ((_weftLoad(base, 6) >> 247) & 0xff);
    }

    /// @notice Whether this Swap is monitored.
    function isSwapMonitored(uint256 id) external view returns (bool) {
        uint256 base = _weftSwapBase(id);
        return (_weftLoad(base, 6) >> 255) != 0;
    }

    // ---- Weft: observed code ----

    // Stands in for the code at contracts/Exchange.sol:117, and for any like it.
    function _weftDeleteDeal(Deal storage target) private {
        // Member by member, which leaves the monitor's bits in the padding alone.
        delete target.partyA;
        delete target.partyB;
        delete target.tokenA;
        delete target.tokenB;
        delete target.amountA;
        delete target.amountB;
        delete target.status;
        delete target.deliveredA;
        delete target.deliveredB;
        delete target.collectedA;
        delete target.collectedB;
    }

    // ---- Weft: transitions ----

    function _weftSwapViolation(uint256 state, uint256 trigger, uint256 id) private pure {
        revert MonitorViolation(LARVA_Swap, state, trigger, bytes32(id));
    }

    // Forgets the key's Swap, and begins a new one if flag is 1. The caller stores the result.
    function _weftSwapRestart(uint256 base, uint256 word, uint256 flag) private returns (uint256) {
        _weftStore(base, 0, (_weftLoad(base, 0) & ~(uint256(0x1) << 255)) | (flag << 255));
        _weftStore(base, 1, (_weftLoad(base, 1) & ~(uint256(0x1) << 255)) | (flag << 255));
        return
            (word & ~(uint256(0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff) << 9)) | (flag << 255);
    }

    // Swap: after proposeExchange
    function _weftSwapAfterProposeExchange(uint256 base, uint256 id, uint256 word, uint256 monitored) private {
        uint256 state = ((word >> 247) & 0xff);
        if (!((word >> 255) == 0 || state == LARVA_Swap_Done))
            _weftSwapViolation(state, LARVA_Swap_after_proposeExchange, id);
        word = _weftSwapRestart(base, word, monitored);
        if (monitored == 0) {
            assembly {
                sstore(add(base, 6), word)
            }
            return;
        }
        // Start -> Proposed (monitors/Exchange.dea:23)
        word ^= (LARVA_Swap_Start ^ LARVA_Swap_Proposed) << 247;
        assembly {
            sstore(add(base, 6), word)
        }
    }

    // Swap: after acceptExchange
    function _weftSwapAfterAcceptExchange(uint256 base, uint256 id, uint256 word) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state != LARVA_Swap_Proposed) _weftSwapViolation(state, LARVA_Swap_after_acceptExchange, id);
        // Proposed -> Accepted (monitors/Exchange.dea:24)
        word ^= (LARVA_Swap_Proposed ^ LARVA_Swap_Accepted) << 247;
        assembly {
            sstore(add(base, 6), word)
        }
    }

    // Swap: after deliverA
    function _weftSwapAfterDeliverA(uint256 base, uint256 id, uint256 word, uint256 n) private {
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldAPacked = ((word << 9) >> 137);
        uint256 heldA = heldAPacked;
        if (heldA >> 118 != 0) heldA = _weftLoad(_weftSwapOverflow(base), 1);
        if ((((1 << LARVA_Swap_Accepted) | (1 << LARVA_Swap_DeliveredB)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_deliverA, id);
        uint256 left;
        unchecked {
            left = heldA + n;
        }
        // solc's checked addition is a call, so it is made only to panic.
        if (left < n) left = heldA + n;
        uint256 right = _weftDealAt(base).amountA;
        if (left < right) {
            // Accepted -> Accepted (monitors/Exchange.dea:26)
            // DeliveredB -> DeliveredB (monitors/Exchange.dea:32)
            heldA = left;
        } else if (left == right) {
            // Accepted -> DeliveredA (monitors/Exchange.dea:27)
            // DeliveredB -> Delivered (monitors/Exchange.dea:33)
            word ^= (state ^ (state == LARVA_Swap_Accepted ? LARVA_Swap_DeliveredA : LARVA_Swap_Delivered)) << 247;
            heldA = left;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverA, id);
        }
        if (heldA >> 118 != 0) {
            // Too large to pack: the top bit says that heldA is in a slot of its own.
            _weftStore(_weftSwapOverflow(base), 1, heldA);
            heldA = 1 << 118;
        }
        word ^= (heldAPacked ^ heldA) << 128;
        assembly {
            sstore(add(base, 6), word)
        }
    }

    // Swap: after deliverB
    function _weftSwapAfterDeliverB(uint256 base, uint256 id, uint256 word, uint256 n) private {
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldBPacked = ((word << 128) >> 137);
        uint256 heldB = heldBPacked;
        if (heldB >> 118 != 0) heldB = _weftLoad(_weftSwapOverflow(base), 2);
        if ((((1 << LARVA_Swap_Accepted) | (1 << LARVA_Swap_DeliveredA)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_deliverB, id);
        uint256 left;
        unchecked {
            left = heldB + n;
        }
        // solc's checked addition is a call, so it is made only to panic.
        if (left < n) left = heldB + n;
        uint256 right = _weftDealAt(base).amountB;
        if (left < right) {
            // Accepted -> Accepted (monitors/Exchange.dea:28)
            // DeliveredA -> DeliveredA (monitors/Exchange.dea:30)
            heldB = left;
        } else if (left == right) {
            // Accepted -> DeliveredB (monitors/Exchange.dea:29)
            // DeliveredA -> Delivered (monitors/Exchange.dea:31)
            word ^= (state ^ (state == LARVA_Swap_Accepted ? LARVA_Swap_DeliveredB : LARVA_Swap_Delivered)) << 247;
            heldB = left;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverB, id);
        }
        if (heldB >> 118 != 0) {
            // Too large to pack: the top bit says that heldB is in a slot of its own.
            _weftStore(_weftSwapOverflow(base), 2, heldB);
            heldB = 1 << 118;
        }
        word ^= (heldBPacked ^ heldB) << 9;
        assembly {
            sstore(add(base, 6), word)
        }
    }

    // Swap: after collectA
    function _weftSwapAfterCollectA(uint256 base, uint256 id, uint256 n) private {
        uint256 word = _weftLoad(base, 6);
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldBPacked = ((word << 128) >> 137);
        uint256 heldB = heldBPacked;
        if (heldB >> 118 != 0) heldB = _weftLoad(_weftSwapOverflow(base), 2);
        if ((((1 << LARVA_Swap_Delivered) | (1 << LARVA_Swap_CollectedB)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_collectA, id);
        if (n < heldB) {
            // Delivered -> Delivered (monitors/Exchange.dea:35)
            // CollectedB -> CollectedB (monitors/Exchange.dea:41)
            heldB -= n;
        } else if (n == heldB) {
            // Delivered -> CollectedA (monitors/Exchange.dea:36)
            // CollectedB -> Done (monitors/Exchange.dea:42)
            word ^= (state ^ (state == LARVA_Swap_Delivered ? LARVA_Swap_CollectedA : LARVA_Swap_Done)) << 247;
            heldB = 0;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectA, id);
        }
        if (heldB >> 118 != 0) {
            // Too large to pack: the top bit says that heldB is in a slot of its own.
            _weftStore(_weftSwapOverflow(base), 2, heldB);
            heldB = 1 << 118;
        }
        word ^= (heldBPacked ^ heldB) << 9;
        assembly {
            sstore(add(base, 6), word)
        }
    }

    // Swap: after collectB
    function _weftSwapAfterCollectB(uint256 base, uint256 id, uint256 n) private {
        uint256 word = _weftLoad(base, 6);
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldAPacked = ((word << 9) >> 137);
        uint256 heldA = heldAPacked;
        if (heldA >> 118 != 0) heldA = _weftLoad(_weftSwapOverflow(base), 1);
        if ((((1 << LARVA_Swap_Delivered) | (1 << LARVA_Swap_CollectedA)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_collectB, id);
        if (n < heldA) {
            // Delivered -> Delivered (monitors/Exchange.dea:37)
            // CollectedA -> CollectedA (monitors/Exchange.dea:39)
            heldA -= n;
        } else if (n == heldA) {
            // Delivered -> CollectedB (monitors/Exchange.dea:38)
            // CollectedA -> Done (monitors/Exchange.dea:40)
            word ^= (state ^ (state == LARVA_Swap_Delivered ? LARVA_Swap_CollectedB : LARVA_Swap_Done)) << 247;
            heldA = 0;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectB, id);
        }
        if (heldA >> 118 != 0) {
            // Too large to pack: the top bit says that heldA is in a slot of its own.
            _weftStore(_weftSwapOverflow(base), 1, heldA);
            heldA = 1 << 118;
        }
        word ^= (heldAPacked ^ heldA) << 128;
        assembly {
            sstore(add(base, 6), word)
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

    // deals[id], given its slot.
    function _weftDealAt(uint256 base) private pure returns (Deal storage record) {
        assembly {
            record.slot := base
        }
    }

    // Slots for what does not fit the packed words. The salt follows the slot of "weft.Swap".
    function _weftSwapOverflow(uint256 base) private pure returns (uint256 place) {
        assembly ("memory-safe") {
            mstore(0, base)
            mstore(32, 0x98b74be64f34e35a708e80c01e6e4b3a9eee46757f3d2ea7ce8dab0a99838901)
            place := keccak256(0, 64)
        }
    }

    // The slot from which deals[id].status is counted.
    function _weftSwapBase(uint256 id) private pure returns (uint256 place) {
        assembly ("memory-safe") {
            mstore(0, id)
            mstore(32, WEFT_DEALS_SLOT)
            place := keccak256(0, 64)
        }
    }
}
