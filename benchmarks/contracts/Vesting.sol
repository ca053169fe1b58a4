// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {IERC20} from "../../contracts/IERC20.sol";

/// Linear vesting, in a nested mapping. A benchmark input: do not use it with real funds.
contract Vesting {
    struct Grant {
        uint256 total;
        uint256 released;
        uint64 start;
        uint64 duration;
    }

    IERC20 public immutable token;
    mapping(address grantor => mapping(address beneficiary => Grant)) public grants;

    event Granted(address indexed grantor, address indexed beneficiary, uint256 total);
    event Released(address indexed grantor, address indexed beneficiary, uint256 amount);

    constructor(IERC20 token_) {
        token = token_;
    }

    function grant(address beneficiary, uint256 total, uint64 duration) external {
        require(total > 0 && duration > 0, "empty grant");
        require(grants[msg.sender][beneficiary].total == 0, "already granted");
        grants[msg.sender][beneficiary] = Grant(total, 0, uint64(block.timestamp), duration);
        emit Granted(msg.sender, beneficiary, total);
        require(token.transferFrom(msg.sender, address(this), total), "transfer failed");
    }

    function release(address grantor) external returns (uint256 amount) {
        Grant storage held = grants[grantor][msg.sender];
        uint256 elapsed = block.timestamp - held.start;
        uint256 vested = elapsed >= held.duration ? held.total : (held.total * elapsed) / held.duration;
        amount = vested - held.released;
        require(amount > 0, "nothing vested");
        if (vested == held.total) delete grants[grantor][msg.sender];
        else held.released = vested;
        emit Released(grantor, msg.sender, amount);
        require(token.transfer(msg.sender, amount), "transfer failed");
    }
}
