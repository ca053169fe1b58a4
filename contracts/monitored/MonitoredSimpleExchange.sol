// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Woven by Weft from SimpleExchange in contracts/SimpleExchange.sol, and monitors/SimpleExchange.dea.

import {IERC20} from "../IERC20.sol";

/// Escrows one token exchange at a time. A proposes, B accepts, both deliver in full
/// (in either order), then both collect in full (in either order).
/// A benchmark input: there is no cancellation or timeout, so do not use it with real funds.
contract MonitoredSimpleExchange {
    enum Status { None, Proposed, Accepted }

    struct Deal {
        address partyA;
        address partyB;
        IERC20 tokenA; // what A gives
        IERC20 tokenB; // what B gives
        uint256 amountA;
        uint256 amountB;
        Status status;
        bool deliveredA;
        bool deliveredB;
        bool collectedA;
        bool collectedB;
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
        // Weft: Swap, after proposeExchange (monitors/SimpleExchange.dea:17)
        if (uint32(msg.sig) == uint32(WEFT_PROPOSE_EXCHANGE_MONITORED)) {
            _weftSwapAfterProposeExchange(1);
        } else if (int256(_weftLoad(WEFT_DEAL_SLOT, 6)) < 0) {
            _weftSwapAfterProposeExchange(0);
        }
    }

    /// B agrees to the proposed terms.
    function acceptExchange() external {
        require(msg.sender == deal.partyB, "not party B");
        require(deal.status == Status.Proposed, "not proposed");
        deal.status = Status.Accepted;
        emit Accepted();
        // Weft: Swap, after acceptExchange (monitors/SimpleExchange.dea:18)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 6)) < 0) {
            _weftSwapAfterAcceptExchange();
        }
    }

    /// A pays its tokens into escrow.
    function deliverA() external {
        require(msg.sender == deal.partyA, "not party A");
        require(deal.status == Status.Accepted, "not accepted");
        require(!deal.deliveredA, "already delivered");
        deal.deliveredA = true;
        _pull(deal.tokenA, deal.amountA);
        // Weft: Swap, after deliverA (monitors/SimpleExchange.dea:19)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 6)) < 0) {
            _weftSwapAfterDeliverA();
        }
    }

    /// B pays its tokens into escrow.
    function deliverB() external {
        require(msg.sender == deal.partyB, "not party B");
        require(deal.status == Status.Accepted, "not accepted");
        require(!deal.deliveredB, "already delivered");
        deal.deliveredB = true;
        _pull(deal.tokenB, deal.amountB);
        // Weft: Swap, after deliverB (monitors/SimpleExchange.dea:20)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 6)) < 0) {
            _weftSwapAfterDeliverB();
        }
    }

    /// A takes the tokens that B delivered.
    function collectA() external {
        require(msg.sender == deal.partyA, "not party A");
        require(_bothDelivered(), "not fully delivered");
        require(!deal.collectedA, "already collected");
        deal.collectedA = true;
        _payOut(deal.tokenB, deal.amountB);
        // Weft: Swap, after collectA (monitors/SimpleExchange.dea:23)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 6)) < 0) {
            _weftSwapAfterCollectA();
        }
    }

    /// B takes the tokens that A delivered.
    function collectB() external {
        require(msg.sender == deal.partyB, "not party B");
        require(_bothDelivered(), "not fully delivered");
        require(!deal.collectedB, "already collected");
        deal.collectedB = true;
        _payOut(deal.tokenA, deal.amountA);
        // Weft: Swap, after collectB (monitors/SimpleExchange.dea:24)
        if (int256(_weftLoad(WEFT_DEAL_SLOT, 6)) < 0) {
            _weftSwapAfterCollectB();
        }
    }

    function _bothDelivered() private view returns (bool) {
        return deal.deliveredA && deal.deliveredB;
    }

    function _pull(IERC20 token, uint256 amount) private {
        emit Delivered(msg.sender, amount);
        require(token.transferFrom(msg.sender, address(this), amount), "transfer failed");
    }

    /// Pays the caller, first clearing the deal if this is its last collection.
    function _payOut(IERC20 token, uint256 amount) private {
        emit Collected(msg.sender, amount);
        if (deal.collectedA && deal.collectedB) {
            _weftDeleteDeal();
            emit Completed();
        }
        require(token.transfer(msg.sender, amount), "transfer failed");
    }

    // ---- Weft: names ----

    // Swap (monitors/SimpleExchange.dea:3): its id, its states and its events.
    bytes4 private constant LARVA_Swap = 0xc9c73ed5;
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

    // Stands in for the code at contracts/SimpleExchange.sol:105, and for any like it.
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
    function _weftSwapRestart(uint256 word, uint256 flag) private pure returns (uint256) {
        return (word & ~(uint256(0x1ff) << 247)) | (flag << 255);
    }

    // Swap: after proposeExchange
    function _weftSwapAfterProposeExchange(uint256 monitored) private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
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
        // Start -> Proposed (monitors/SimpleExchange.dea:17)
        word ^= (LARVA_Swap_Start ^ LARVA_Swap_Proposed) << 247;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after acceptExchange
    function _weftSwapAfterAcceptExchange() private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        if (state != LARVA_Swap_Proposed) _weftSwapViolation(state, LARVA_Swap_after_acceptExchange);
        // Proposed -> Accepted (monitors/SimpleExchange.dea:18)
        word ^= (LARVA_Swap_Proposed ^ LARVA_Swap_Accepted) << 247;
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after deliverA
    function _weftSwapAfterDeliverA() private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Accepted) {
            // Accepted -> DeliveredA (monitors/SimpleExchange.dea:19)
            word ^= (LARVA_Swap_Accepted ^ LARVA_Swap_DeliveredA) << 247;
        } else if (state == LARVA_Swap_DeliveredB) {
            // DeliveredB -> Delivered (monitors/SimpleExchange.dea:22)
            word ^= (LARVA_Swap_DeliveredB ^ LARVA_Swap_Delivered) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverA);
        }
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after deliverB
    function _weftSwapAfterDeliverB() private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Accepted) {
            // Accepted -> DeliveredB (monitors/SimpleExchange.dea:20)
            word ^= (LARVA_Swap_Accepted ^ LARVA_Swap_DeliveredB) << 247;
        } else if (state == LARVA_Swap_DeliveredA) {
            // DeliveredA -> Delivered (monitors/SimpleExchange.dea:21)
            word ^= (LARVA_Swap_DeliveredA ^ LARVA_Swap_Delivered) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_deliverB);
        }
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after collectA
    function _weftSwapAfterCollectA() private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Delivered) {
            // Delivered -> CollectedA (monitors/SimpleExchange.dea:23)
            word ^= (LARVA_Swap_Delivered ^ LARVA_Swap_CollectedA) << 247;
        } else if (state == LARVA_Swap_CollectedB) {
            // CollectedB -> Done (monitors/SimpleExchange.dea:26)
            word ^= (LARVA_Swap_CollectedB ^ LARVA_Swap_Done) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectA);
        }
        assembly {
            sstore(add(WEFT_DEAL_SLOT, 6), word)
        }
    }

    // Swap: after collectB
    function _weftSwapAfterCollectB() private {
        uint256 word = _weftLoad(WEFT_DEAL_SLOT, 6);
        uint256 state = ((word >> 247) & 0xff);
        if (state == LARVA_Swap_Delivered) {
            // Delivered -> CollectedB (monitors/SimpleExchange.dea:24)
            word ^= (LARVA_Swap_Delivered ^ LARVA_Swap_CollectedB) << 247;
        } else if (state == LARVA_Swap_CollectedA) {
            // CollectedA -> Done (monitors/SimpleExchange.dea:25)
            word ^= (LARVA_Swap_CollectedA ^ LARVA_Swap_Done) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_collectB);
        }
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
}
