// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// A spec can monitor any contract that the project imports: see monitors/TimelockController.dea.
import {TimelockController} from "@openzeppelin/contracts/governance/TimelockController.sol";
