// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Delayed withdrawals. Every slot is full, so there is no padding. A benchmark input: do not use it with real funds.
contract WithdrawalQueue {
    struct Request {
        address owner;
        uint96 amount;
        uint128 requestedAt;
        uint128 approvedAt;
    }

    uint256 public constant DELAY = 1 days;
    address public immutable operator = msg.sender;
    uint256 public requestCount;
    mapping(uint256 => Request) public requests;
    mapping(address => uint256) public balanceOf;

    event Requested(uint256 indexed id, address indexed owner, uint96 amount);
    event Approved(uint256 indexed id);
    event Claimed(uint256 indexed id);

    function deposit() external payable {
        balanceOf[msg.sender] += msg.value;
    }

    function request(uint96 amount) external returns (uint256 id) {
        balanceOf[msg.sender] -= amount;
        id = ++requestCount;
        requests[id] = Request(msg.sender, amount, uint128(block.timestamp), 0);
        emit Requested(id, msg.sender, amount);
    }

    function approve(uint256 id) external {
        Request storage pending = requests[id];
        require(msg.sender == operator, "not the operator");
        require(pending.requestedAt != 0 && pending.approvedAt == 0, "not pending");
        pending.approvedAt = uint128(block.timestamp);
        emit Approved(id);
    }

    function claim(uint256 id) external {
        Request memory due = requests[id];
        require(due.approvedAt != 0 && block.timestamp >= due.requestedAt + DELAY, "not due");
        delete requests[id];
        emit Claimed(id);
        (bool paid,) = due.owner.call{value: due.amount}("");
        require(paid, "payment failed");
    }
}
