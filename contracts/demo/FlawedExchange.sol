// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IERC20} from "../IERC20.sol";

/// A token exchange with a bug put in on purpose, for scripts/demo.ts. Do not use it with real funds.
contract FlawedExchange {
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
        external
        returns (uint256 id)
    {
        id = ++dealCount;
        deals[id].a = Leg(msg.sender, false, false, tokenA, amountA);
        deals[id].b = Leg(partyB, false, false, tokenB, amountB);
    }

    function deliverA(uint256 id) external {
        _deliver(deals[id].a);
    }

    function deliverB(uint256 id) external {
        _deliver(deals[id].b);
    }

    function collectA(uint256 id) external {
        _collect(deals[id].a, deals[id].b);
    }

    function collectB(uint256 id) external {
        _collect(deals[id].b, deals[id].a);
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
}
