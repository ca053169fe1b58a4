// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC20Votes} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Votes.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";

contract VotingToken is ERC20Votes {
    constructor(uint256 supply) ERC20("Votes", "V") EIP712("Votes", "1") {
        _mint(msg.sender, supply);
    }
}
