// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// One purchase at a time, in plain state variables. A benchmark input: do not use it with real funds.
contract Escrow {
    enum Phase { Idle, Offered, Paid, Shipped }

    address public immutable arbiter = msg.sender;
    address public seller;
    address public buyer;
    Phase public phase;
    uint256 public price;

    event Advanced(Phase phase);

    modifier step(Phase from, Phase to) {
        require(phase == from, "wrong phase");
        phase = to;
        emit Advanced(to);
        _;
    }

    function offer(uint256 price_) external step(Phase.Idle, Phase.Offered) {
        seller = msg.sender;
        price = price_;
    }

    function pay() external payable step(Phase.Offered, Phase.Paid) {
        require(msg.value == price, "wrong amount");
        buyer = msg.sender;
    }

    function ship() external step(Phase.Paid, Phase.Shipped) {
        require(msg.sender == seller, "not the seller");
    }

    function confirm() external step(Phase.Shipped, Phase.Idle) {
        require(msg.sender == buyer || msg.sender == arbiter, "not the buyer");
        _send(seller);
    }

    function refund() external step(Phase.Paid, Phase.Idle) {
        require(msg.sender == seller || msg.sender == arbiter, "not the seller");
        _send(buyer);
    }

    function _send(address to) private {
        (bool paid,) = to.call{value: price}("");
        require(paid, "payment failed");
    }
}
