// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IERC20} from "../IERC20.sol";

/// The Ethereum side of a swap of ERC-20 tokens for bitcoin: any number of hash-time locks, each known by its id.
/// Anyone may call `claim` or `refund`, because the tokens can only go to the party that the lock names.
/// It assumes a token that moves exactly the amount asked for, so not one that rebases or charges a fee.
contract TokenLock {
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
        external
        returns (uint256 id)
    {
        require(timeout > block.timestamp, "timeout has passed");
        id = ++lockCount;
        locks[id] = Lock(msg.sender, timeout, true, recipient, token, amount, digest);
        emit Locked(id, recipient, digest);
        require(token.transferFrom(msg.sender, address(this), amount), "transfer failed");
    }

    /// Works after the timeout too, for as long as nobody has called `refund`.
    function claim(uint256 id, bytes32 secret) external {
        require(sha256(abi.encode(secret)) == locks[id].digest, "wrong secret");
        emit Claimed(id, secret);
        _close(locks[id], locks[id].recipient);
    }

    function refund(uint256 id) external {
        require(block.timestamp >= locks[id].timeout, "too early");
        emit Refunded(id);
        _close(locks[id], locks[id].sender);
    }

    function _close(Lock storage held, address payee) private {
        require(held.isOpen, "not open");
        held.isOpen = false;
        require(held.token.transfer(payee, held.amount), "transfer failed");
    }
}
