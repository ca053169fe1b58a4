// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Hashed timelocks that store only a status, under the hash of their terms. A benchmark input: do not use it with
/// real funds.
contract HashLock {
    enum Status { None, Locked, Closed }

    struct Terms {
        address sender;
        address receiver;
        uint256 amount;
        bytes32 secretHash;
        uint256 expiry;
    }

    mapping(bytes32 => Status) public statusOf;

    event Locked(bytes32 indexed id);
    event Closed(bytes32 indexed id, address paid);

    function lock(Terms calldata terms) external payable {
        bytes32 id = idOf(terms);
        require(statusOf[id] == Status.None, "used");
        require(msg.sender == terms.sender && msg.value == terms.amount, "wrong terms");
        statusOf[id] = Status.Locked;
        emit Locked(id);
    }

    function claim(Terms calldata terms, bytes32 secret) external {
        require(sha256(abi.encode(secret)) == terms.secretHash && block.timestamp < terms.expiry, "cannot claim");
        _close(terms, terms.receiver);
    }

    function refund(Terms calldata terms) external {
        require(block.timestamp >= terms.expiry, "not expired");
        _close(terms, terms.sender);
    }

    function idOf(Terms calldata terms) public pure returns (bytes32) {
        return keccak256(abi.encode(terms));
    }

    function _close(Terms calldata terms, address to) private {
        bytes32 id = idOf(terms);
        require(statusOf[id] == Status.Locked, "not locked");
        statusOf[id] = Status.Closed;
        emit Closed(id, to);
        (bool paid,) = to.call{value: terms.amount}("");
        require(paid, "payment failed");
    }
}
