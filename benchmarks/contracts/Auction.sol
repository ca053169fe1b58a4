// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// English auctions for ether, in an array of structs. A benchmark input: do not use it with real funds.
contract Auction {
    struct Lot {
        address seller;
        uint64 endsAt;
        bool settled;
        uint256 reserve;
        address leader;
        uint256 highestBid;
    }

    Lot[] public lots;
    mapping(address => uint256) public credit;

    event Listed(uint256 indexed id, address indexed seller, uint256 reserve);
    event Bid(uint256 indexed id, address indexed bidder, uint256 amount);
    event Settled(uint256 indexed id, address indexed winner, uint256 price);

    function list(uint256 reserve, uint64 duration) external returns (uint256 id) {
        id = lots.length;
        lots.push(Lot(msg.sender, uint64(block.timestamp) + duration, false, reserve, address(0), 0));
        emit Listed(id, msg.sender, reserve);
    }

    function bid(uint256 id) external payable {
        Lot storage lot = lots[id];
        require(block.timestamp < lot.endsAt, "over");
        require(msg.value >= lot.reserve && msg.value > lot.highestBid, "too low");
        if (lot.leader != address(0)) credit[lot.leader] += lot.highestBid;
        lot.leader = msg.sender;
        lot.highestBid = msg.value;
        emit Bid(id, msg.sender, msg.value);
    }

    function settle(uint256 id) external {
        Lot storage lot = lots[id];
        require(block.timestamp >= lot.endsAt && !lot.settled, "not due");
        lot.settled = true;
        credit[lot.seller] += lot.highestBid;
        emit Settled(id, lot.leader, lot.highestBid);
    }

    function withdraw() external {
        uint256 amount = credit[msg.sender];
        credit[msg.sender] = 0;
        (bool paid,) = msg.sender.call{value: amount}("");
        require(paid, "payment failed");
    }
}
