// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Woven by Weft from TokenLock in contracts/atomic-swap/TokenLock.sol, and monitors/atomic-swap/TokenLock.dea.

import {IERC20} from "../IERC20.sol";

/// The Ethereum side of a swap of ERC-20 tokens for bitcoin: any number of hash-time locks, each known by its id.
/// Anyone may call `claim` or `refund`, because the tokens can only go to the party that the lock names.
/// It assumes a token that moves exactly the amount asked for, so not one that rebases or charges a fee.
contract MonitoredTokenLock {
    struct Lock {
        address sender;
        uint64 timeout;
        bool isOpen;
        address recipient;
        IERC20 token;
        uint256 amount;
        bytes32 digest;
    }

    uint256 public lockCount;
    mapping(uint256 => Lock) public locks;

    event Locked(uint256 indexed id, address indexed recipient, bytes32 indexed digest);
    event Claimed(uint256 indexed id, bytes32 secret);
    event Refunded(uint256 indexed id);

    /// `digest` is the SHA-256 hash of a 32-byte secret, as in the Bitcoin script. `timeout` is a timestamp.
    function lock(address recipient, IERC20 token, uint256 amount, bytes32 digest, uint64 timeout)
        public /* was external */
        returns (uint256 id)
    {
        require(timeout > block.timestamp, "timeout has passed");
        id = ++lockCount;
        Lock storage weftRecord = locks[id];
        _weftAssignLock(Lock(msg.sender, timeout, true, recipient, token, amount, digest), weftRecord);
        emit Locked(id, recipient, digest);
        require(token.transferFrom(msg.sender, address(this), amount), "transfer failed");
        // Weft: Swap, after lock (monitors/atomic-swap/TokenLock.dea:6)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (uint32(msg.sig) == uint32(WEFT_LOCK_MONITORED)) {
                _weftSwapAfterLock(_weftSlotOf(weftRecord), id, weftWord, 1);
            } else if (int256(weftWord) < 0) {
                _weftSwapAfterLock(_weftSlotOf(weftRecord), id, weftWord, 0);
            }
        }
    }

    /// Works after the timeout too, for as long as nobody has called `refund`.
    function claim(uint256 id, bytes32 secret) external {
        Lock storage weftRecord = locks[id];
        require(sha256(abi.encode(secret)) == weftRecord.digest, "wrong secret");
        emit Claimed(id, secret);
        _close(locks[id], locks[id].recipient);
        // Weft: Swap, after claim (monitors/atomic-swap/TokenLock.dea:7)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterClaim(_weftSlotOf(weftRecord), id, weftWord, secret);
            }
        }
    }

    function refund(uint256 id) external {
        Lock storage weftRecord = locks[id];
        require(block.timestamp >= weftRecord.timeout, "too early");
        emit Refunded(id);
        _close(locks[id], locks[id].sender);
        // Weft: Swap, after refund (monitors/atomic-swap/TokenLock.dea:8)
        {
            uint256 weftWord;
            assembly {
                weftWord := sload(add(weftRecord.slot, 0))
            }
            if (int256(weftWord) < 0) {
                _weftSwapAfterRefund(_weftSlotOf(weftRecord), id, weftWord);
            }
        }
    }

    function _close(Lock storage held, address payee) private {
        require(held.isOpen, "not open");
        held.isOpen = false;
        require(held.token.transfer(payee, held.amount), "transfer failed");
    }

    // ---- Weft: names ----

    // Swap (monitors/atomic-swap/TokenLock.dea:3): its id, its states and its events.
    bytes4 private constant LARVA_Swap = 0x9ace00a9;
    uint256 private constant LARVA_Swap_Start = 0;
    uint256 private constant LARVA_Swap_Locked = 1;
    uint256 private constant LARVA_Swap_Claimed = 2;
    uint256 private constant LARVA_Swap_Refunded = 3;
    uint256 private constant LARVA_Swap_after_lock = 0;
    uint256 private constant LARVA_Swap_after_claim = 1;
    uint256 private constant LARVA_Swap_after_refund = 2;

    /// @notice A monitor objected to the event `trigger`, which came while its instance `key` was in `state`.
    error MonitorViolation(bytes4 automaton, uint256 state, uint256 trigger, bytes32 key);

    bytes4 private constant WEFT_LOCK_MONITORED = 0xb1c5fe1f; // lockMonitored(address,address,uint256,bytes32,uint64)

    // The slot of locks.
    uint256 private constant WEFT_LOCKS_SLOT = 0x1;

    // ---- Weft: entry points ----

    /// @notice The same as `lock`, and the Swap that it starts is monitored.
    function lockMonitored(
        address recipient,
        IERC20 token,
        uint256 amount,
        bytes32 digest,
        uint64 timeout
    ) external returns (uint256 id) {
        return lock(recipient, token, amount, digest, timeout);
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

    // Stands in for the code at contracts/atomic-swap/TokenLock.sol:34, and for any like it.
    function _weftAssignLock(Lock memory newValue, Lock storage target) private {
        // Member by member, which leaves the monitor's bits in the padding alone.
        target.sender = newValue.sender;
        target.timeout = newValue.timeout;
        target.isOpen = newValue.isOpen;
        target.recipient = newValue.recipient;
        target.token = newValue.token;
        target.amount = newValue.amount;
        target.digest = newValue.digest;
    }

    // ---- Weft: transitions ----

    function _weftSwapViolation(uint256 state, uint256 trigger, uint256 id) private pure {
        revert MonitorViolation(LARVA_Swap, state, trigger, bytes32(id));
    }

    // Forgets the key's Swap, and begins a new one if flag is 1. The caller stores the result.
    function _weftSwapRestart(uint256 word, uint256 flag) private pure returns (uint256) {
        return (word & ~(uint256(0x1ff) << 247)) | (flag << 255);
    }

    // Swap: after lock
    function _weftSwapAfterLock(uint256 base, uint256 id, uint256 word, uint256 monitored) private {
        uint256 state = ((word >> 247) & 0xff);
        if (!((word >> 255) == 0 || state == LARVA_Swap_Claimed || state == LARVA_Swap_Refunded))
            _weftSwapViolation(state, LARVA_Swap_after_lock, id);
        word = _weftSwapRestart(word, monitored);
        if (monitored == 0) {
            assembly {
                sstore(add(base, 0), word)
            }
            return;
        }
        // Start -> Locked (monitors/atomic-swap/TokenLock.dea:6)
        word ^= (LARVA_Swap_Start ^ LARVA_Swap_Locked) << 247;
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Swap: after claim
    function _weftSwapAfterClaim(uint256 base, uint256 id, uint256 word, bytes32 secret) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state != LARVA_Swap_Locked) _weftSwapViolation(state, LARVA_Swap_after_claim, id);
        if (sha256(abi.encode(secret)) == _weftLockAt(base).digest) {
            // Locked -> Claimed (monitors/atomic-swap/TokenLock.dea:7)
            word ^= (LARVA_Swap_Locked ^ LARVA_Swap_Claimed) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_claim, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Swap: after refund
    function _weftSwapAfterRefund(uint256 base, uint256 id, uint256 word) private {
        uint256 state = ((word >> 247) & 0xff);
        if (state != LARVA_Swap_Locked) _weftSwapViolation(state, LARVA_Swap_after_refund, id);
        if (block.timestamp >= _weftLockAt(base).timeout) {
            // Locked -> Refunded (monitors/atomic-swap/TokenLock.dea:8)
            word ^= (LARVA_Swap_Locked ^ LARVA_Swap_Refunded) << 247;
        } else {
            _weftSwapViolation(state, LARVA_Swap_after_refund, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // ---- Weft: storage ----

    function _weftSlotOf(Lock storage pointer) private pure returns (uint256 place) {
        assembly {
            place := pointer.slot
        }
    }

    // locks[id], given its slot.
    function _weftLockAt(uint256 base) private pure returns (Lock storage record) {
        assembly {
            record.slot := base
        }
    }

    // The slot from which locks[id].sender is counted.
    function _weftSwapBase(uint256 id) private pure returns (uint256 place) {
        assembly ("memory-safe") {
            mstore(0, id)
            mstore(32, WEFT_LOCKS_SLOT)
            place := keccak256(0, 64)
        }
    }

    function _weftLoad(uint256 base, uint256 offset) private view returns (uint256 word) {
        assembly {
            word := sload(add(base, offset))
        }
    }
}
