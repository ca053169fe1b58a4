// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Woven by Weft from BatchExchange in contracts/BatchExchange.sol, and monitors/BatchExchange.dea.

import {IERC20} from "../IERC20.sol";

/// Escrows one token exchange at a time. A proposes, B accepts, both deliver in any number
/// of parts, and once everything is in, both collect in any number of parts.
/// A benchmark input: there is no cancellation or timeout, so do not use it with real funds.
contract MonitoredBatchExchange {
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

    Deal public deal;

    event Proposed(address indexed partyA, address indexed partyB);
    event Accepted();
    event Delivered(address indexed party, uint256 amount);
    event Collected(address indexed party, uint256 amount);
    event Completed();

    /// The caller (A) offers `amountA` of `tokenA` to `partyB` for `amountB` of `tokenB`.
    function proposeExchange(address partyB, IERC20 tokenA, uint256 amountA, IERC20 tokenB, uint256 amountB) public /* was external */ {
        require(deal.status == Status.None, "exchange in progress");
        require(amountA > 0 && amountB > 0, "zero amount");
        deal.partyA = msg.sender;
        deal.partyB = partyB;
        deal.tokenA = tokenA;
        deal.tokenB = tokenB;
        deal.amountA = amountA;
        deal.amountB = amountB;
        deal.status = Status.Proposed;
        emit Proposed(msg.sender, partyB);
        // Weft: Swap, after proposeExchange (monitors/BatchExchange.dea:23)
        {
            uint256 weftWord = _weftLoad(WEFT_DEAL_SLOT, 6);
            if (uint32(msg.sig) == uint32(WEFT_PROPOSE_EXCHANGE_MONITORED)) {
                _weftSwapAfterProposeExchange(weftWord, 1);
            } else if (int256(weftWord) < 0) {
                _weftSwapAfterProposeExchange(weftWord, 0);
            }
        }
    }

    /// B agrees to the proposed terms.
    function acceptExchange() external {
        require(msg.sender == deal.partyB, "not party B");
        require(deal.status == Status.Proposed, "not proposed");
        deal.status = Status.Accepted;
        emit Accepted();
        // Weft: Swap, after acceptExchange (monitors/BatchExchange.dea:24)
        {
            uint256 weftWord = _weftLoad(WEFT_DEAL_SLOT, 6);
            if (int256(weftWord) < 0) {
                _weftSwapAfterAcceptExchange(weftWord);
            }
        }
    }

    /// A pays some of its tokens into escrow.
    function deliverA(uint256 amount) external {
        require(msg.sender == deal.partyA, "not party A");
        require(deal.status == Status.Accepted, "not accepted");
        require(amount > 0 && amount <= deal.amountA - deal.deliveredA, "bad amount");
        deal.deliveredA += amount;
        _pull(deal.tokenA, amount);
        // Weft: Swap, after deliverA (monitors/BatchExchange.dea:26)
        {
            uint256 weftWord = _weftLoad(WEFT_DEAL_SLOT, 6);
            if (int256(weftWord) < 0) {
                _weftSwapAfterDeliverA(weftWord, amount);
            }
        }
    }

    /// B pays some of its tokens into escrow.
    function deliverB(uint256 amount) external {
        require(msg.sender == deal.partyB, "not party B");
        require(deal.status == Status.Accepted, "not accepted");
        require(amount > 0 && amount <= deal.amountB - deal.deliveredB, "bad amount");
        deal.deliveredB += amount;
        _pull(deal.tokenB, amount);
        // Weft: Swap, after deliverB (monitors/BatchExchange.dea:28)
        {
            uint256 weftWord = _weftLoad(WEFT_DEAL_SLOT, 6);
            if (int256(weftWord) < 0) {
                _weftSwapAfterDeliverB(weftWord, amount);
            }
        }
    }

    /// A takes some of the tokens that B delivered.
    function collectA(uint256 amount) external {
        require(msg.sender == deal.partyA, "not party A");
        require(_bothDelivered(), "not fully delivered");
        require(amount > 0 && amount <= deal.amountB - deal.collectedA, "bad amount");
        deal.collectedA += amount;
        _payOut(deal.tokenB, amount);
        // Weft: Swap, after collectA (monitors/BatchExchange.dea:35)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 0)) < 0) {
            _weftSwapAfterCollectA(amount);
        }
    }

    /// B takes some of the tokens that A delivered.
    function collectB(uint256 amount) external {
        require(msg.sender == deal.partyB, "not party B");
        require(_bothDelivered(), "not fully delivered");
        require(amount > 0 && amount <= deal.amountA - deal.collectedB, "bad amount");
        deal.collectedB += amount;
        _payOut(deal.tokenA, amount);
        // Weft: Swap, after collectB (monitors/BatchExchange.dea:37)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 1)) < 0) {
            _weftSwapAfterCollectB(amount);
        }
    }

    function _bothDelivered() private view returns (bool) {
        return deal.deliveredA == deal.amountA && deal.deliveredB == deal.amountB;
    }

    function _pull(IERC20 token, uint256 amount) private {
        emit Delivered(msg.sender, amount);
        require(token.transferFrom(msg.sender, address(this), amount), "transfer failed");
    }

    /// Pays the caller, first clearing the deal if this is its last collection.
    function _payOut(IERC20 token, uint256 amount) private {
        emit Collected(msg.sender, amount);
        if (deal.collectedA == deal.amountB && deal.collectedB == deal.amountA) {
            _weftDeleteDeal();
            emit Completed();
        }
        require(token.transfer(msg.sender, amount), "transfer failed");
    }

    // ---- Weft: names ----

    // Swap (monitors/BatchExchange.dea:4): its id, its states and its events.
    bytes4 private constant LARVA_Swap = 0x69805c53;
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

    // The slot of deal.
    uint256 private constant WEFT_DEAL_SLOT = 0x0;

    bytes4 private constant WEFT_PROPOSE_EXCHANGE_MONITORED = 0x3daa5e97; // proposeExchangeMonitored(address,address,uint256,address,uint256)

    // ---- Weft: entry points ----

    /// @notice The same as `proposeExchange`, and the Swap that it starts is monitored.
    function proposeExchangeMonitored(
        address partyB,
        IERC20 tokenA,
        uint256 amountA,
        IERC20 tokenB,
        uint256 amountB
    ) external {
        proposeExchange(partyB, tokenA, amountA, tokenB, amountB);
    }

    /// @notice The state of Swap, as one of the LARVA_Swap_ constants.
    function swapState() external view returns (uint256) {
        return ((_weftLoad(WEFT_DEAL_SLOT, 6) >> 247) & 0xff);
    }

    /// @notice Whether this Swap is monitored.
    function isSwapMonitored() external view returns (bool) {
        return (_weftLoad(WEFT_DEAL_SLOT, 6) >> 255) != 0;
    }

    // ---- Weft: observed code ----

    // Stands in for the code at contracts/BatchExchange.sol:105, and for any like it.
    function _weftDeleteDeal() private {
        // Member by member, which leaves the monitor's bits in the padding alone.
        delete deal.partyA;
        delete deal.partyB;
        delete deal.tokenA;
        delete deal.tokenB;
        delete deal.amountA;
        delete deal.amountB;
        delete deal.status;
        delete deal.deliveredA;
        delete deal.deliveredB;
        delete deal.collectedA;
        delete deal.collectedB;
    }

    // ---- Weft: transitions ----

    function _weftSwapViolation(uint256 state, uint256 trigger) private pure {
        revert MonitorViolation(LARVA_Swap, state, trigger, 0);
    }

    // Forgets the key's Swap, and begins a new one if flag is 1. The caller stores the result.
    function _weftSwapRestart(uint256 word, uint256 flag) private returns (uint256) {
        _weftStore(WEFT_DEAL_SLOT, 0, (_weftLoad(WEFT_DEAL_SLOT, 0) & ~(uint256(0x1) << 255)) | (flag << 255));
        _weftStore(WEFT_DEAL_SLOT, 1, (_weftLoad(WEFT_DEAL_SLOT, 1) & ~(uint256(0x1) << 255)) | (flag << 255));
        return
            (word & ~(uint256(0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff) << 9)) | (flag << 255);
    }

    // Swap: after proposeExchange
    function _weftSwapAfterProposeExchange(uint256 word, uint256 monitored) private {
        uint256 state = ((word >> 247) & 0xff);
        if (!((word >> 255) == 0 || state == LARVA_Swap_Done))
            _weftSwapViolation(state, LARVA_Swap_after_proposeExchange);
        word = _weftSwapRestart(word, monitored);
        if (monitored == 0) {
            assembly {
                sstore(add(WEFT_DEAL_SLOT, 6), word)
            }
            return;
        }
        // Start -> Proposed (monitors/BatchExchange.dea:23)
        word ^= (LARVA_Swap_Start ^ LARVA_Swap_Proposed) << 247;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after acceptExchange
    function _weftSwapAfterAcceptExchange(uint256 word) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state != LARVA_Swap_Proposed) _weftSwapViolation(state, LARVA_Swap_after_acceptExchange);
        // Proposed -> Accepted (monitors/BatchExchange.dea:24)
        word ^= (LARVA_Swap_Proposed ^ LARVA_Swap_Accepted) << 247;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after deliverA
    function _weftSwapAfterDeliverA(uint256 word, uint256 n) private {
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldAPacked = ((word << 9) >> 137);
        uint256 heldA = heldAPacked;
        if (heldA >> 118 != 0) heldA = _weftLoad(_weftSwapOverflow(), 1);
        if ((((1 << LARVA_Swap_Accepted) | (1 << LARVA_Swap_DeliveredB)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_deliverA);
        uint256 left;
        unchecked {
            left = heldA + n;
        }
        // solc's checked addition is a call, so it is made only to panic.
        if (left < n) left = heldA + n;
        uint256 right = deal.amountA;
        if (left < right) {
            // Accepted -> Accepted (monitors/BatchExchange.dea:26)
            // DeliveredB -> DeliveredB (monitors/BatchExchange.dea:32)
            heldA = left;
        } else if (left == right) {
            // Accepted -> DeliveredA (monitors/BatchExchange.dea:27)
            // DeliveredB -> Delivered (monitors/BatchExchange.dea:33)
            word ^= (state ^ (state == LARVA_Swap_Accepted ? LARVA_Swap_DeliveredA : LARVA_Swap_Delivered)) << 247;
            heldA = left;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverA);
        }
        if (heldA >> 118 != 0) {
            // Too large to pack: the top bit says that heldA is in a slot of its own.
            _weftStore(_weftSwapOverflow(), 1, heldA);
            heldA = 1 << 118;
        }
        word ^= (heldAPacked ^ heldA) << 128;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after deliverB
    function _weftSwapAfterDeliverB(uint256 word, uint256 n) private {
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldBPacked = ((word << 128) >> 137);
        uint256 heldB = heldBPacked;
        if (heldB >> 118 != 0) heldB = _weftLoad(_weftSwapOverflow(), 2);
        if ((((1 << LARVA_Swap_Accepted) | (1 << LARVA_Swap_DeliveredA)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_deliverB);
        uint256 left;
        unchecked {
            left = heldB + n;
        }
        // solc's checked addition is a call, so it is made only to panic.
        if (left < n) left = heldB + n;
        uint256 right = deal.amountB;
        if (left < right) {
            // Accepted -> Accepted (monitors/BatchExchange.dea:28)
            // DeliveredA -> DeliveredA (monitors/BatchExchange.dea:30)
            heldB = left;
        } else if (left == right) {
            // Accepted -> DeliveredB (monitors/BatchExchange.dea:29)
            // DeliveredA -> Delivered (monitors/BatchExchange.dea:31)
            word ^= (state ^ (state == LARVA_Swap_Accepted ? LARVA_Swap_DeliveredB : LARVA_Swap_Delivered)) << 247;
            heldB = left;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverB);
        }
        if (heldB >> 118 != 0) {
            // Too large to pack: the top bit says that heldB is in a slot of its own.
            _weftStore(_weftSwapOverflow(), 2, heldB);
            heldB = 1 << 118;
        }
        word ^= (heldBPacked ^ heldB) << 9;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after collectA
    function _weftSwapAfterCollectA(uint256 n) private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldBPacked = ((word << 128) >> 137);
        uint256 heldB = heldBPacked;
        if (heldB >> 118 != 0) heldB = _weftLoad(_weftSwapOverflow(), 2);
        if ((((1 << LARVA_Swap_Delivered) | (1 << LARVA_Swap_CollectedB)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_collectA);
        if (n < heldB) {
            // Delivered -> Delivered (monitors/BatchExchange.dea:35)
            // CollectedB -> CollectedB (monitors/BatchExchange.dea:41)
            heldB -= n;
        } else if (n == heldB) {
            // Delivered -> CollectedA (monitors/BatchExchange.dea:36)
            // CollectedB -> Done (monitors/BatchExchange.dea:42)
            word ^= (state ^ (state == LARVA_Swap_Delivered ? LARVA_Swap_CollectedA : LARVA_Swap_Done)) << 247;
            heldB = 0;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectA);
        }
        if (heldB >> 118 != 0) {
            // Too large to pack: the top bit says that heldB is in a slot of its own.
            _weftStore(_weftSwapOverflow(), 2, heldB);
            heldB = 1 << 118;
        }
        word ^= (heldBPacked ^ heldB) << 9;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after collectB
    function _weftSwapAfterCollectB(uint256 n) private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        uint256 heldAPacked = ((word << 9) >> 137);
        uint256 heldA = heldAPacked;
        if (heldA >> 118 != 0) heldA = _weftLoad(_weftSwapOverflow(), 1);
        if ((((1 << LARVA_Swap_Delivered) | (1 << LARVA_Swap_CollectedA)) >> state) & 1 == 0)
            _weftSwapViolation(state, LARVA_Swap_after_collectB);
        if (n < heldA) {
            // Delivered -> Delivered (monitors/BatchExchange.dea:37)
            // CollectedA -> CollectedA (monitors/BatchExchange.dea:39)
            heldA -= n;
        } else if (n == heldA) {
            // Delivered -> CollectedB (monitors/BatchExchange.dea:38)
            // CollectedA -> Done (monitors/BatchExchange.dea:40)
            word ^= (state ^ (state == LARVA_Swap_Delivered ? LARVA_Swap_CollectedB : LARVA_Swap_Done)) << 247;
            heldA = 0;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectB);
        }
        if (heldA >> 118 != 0) {
            // Too large to pack: the top bit says that heldA is in a slot of its own.
            _weftStore(_weftSwapOverflow(), 1, heldA);
            heldA = 1 << 118;
        }
        word ^= (heldAPacked ^ heldA) << 128;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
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

    // Slots for what does not fit the packed words. The salt follows the slot of "weft.Swap".
    function _weftSwapOverflow() private pure returns (uint256 place) {
        assembly ("memory-safe") {
            mstore(0, WEFT_DEAL_SLOT)
            mstore(32, 0x98b74be64f34e35a708e80c01e6e4b3a9eee46757f3d2ea7ce8dab0a99838901)
            place := keccak256(0, 64)
        }
    }
}
