// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Initializable} from "@openzeppelin/contracts/proxy/utils/Initializable.sol";
import {IERC20} from "../../contracts/IERC20.sol";

/// Token loans against ether, in an ERC-7201 struct behind a proxy. A benchmark input: do not use it with real funds.
contract Lending is Initializable {
    struct Loan {
        address borrower;
        uint256 collateral;
        address lender;
        uint256 debt;
    }

    /// @custom:storage-location erc7201:benchmark.Lending
    struct LendingStorage {
        IERC20 token;
        uint256 loanCount;
        mapping(uint256 => Loan) loans;
    }

    bytes32 private constant LENDING_STORAGE = 0xc1e69cd2211e6cc3a0ed590cebc804b13e071057d05eab213dfb5aa86ecb5a00;

    event Asked(uint256 indexed id, address indexed borrower, uint256 amount);
    event Funded(uint256 indexed id, address indexed lender);
    event Repaid(uint256 indexed id, uint256 amount);

    function initialize(IERC20 token) external initializer {
        _lending().token = token;
    }

    function ask(uint256 amount) external payable returns (uint256 id) {
        LendingStorage storage $ = _lending();
        id = ++$.loanCount;
        Loan storage loan = $.loans[id];
        loan.borrower = msg.sender;
        loan.collateral = msg.value;
        loan.debt = amount;
        emit Asked(id, msg.sender, amount);
    }

    function fund(uint256 id) external {
        LendingStorage storage $ = _lending();
        Loan storage loan = $.loans[id];
        require(loan.debt > 0 && loan.lender == address(0), "not open");
        loan.lender = msg.sender;
        emit Funded(id, msg.sender);
        require($.token.transferFrom(msg.sender, loan.borrower, loan.debt), "transfer failed");
    }

    function repay(uint256 id, uint256 amount) external {
        LendingStorage storage $ = _lending();
        Loan storage loan = $.loans[id];
        require(loan.lender != address(0), "not funded");
        loan.debt -= amount;
        emit Repaid(id, amount);
        require($.token.transferFrom(msg.sender, loan.lender, amount), "transfer failed");
    }

    function reclaim(uint256 id) external {
        Loan storage loan = _lending().loans[id];
        require(msg.sender == loan.borrower && loan.debt == 0, "not repaid");
        uint256 collateral = loan.collateral;
        delete _lending().loans[id];
        (bool paid,) = msg.sender.call{value: collateral}("");
        require(paid, "payment failed");
    }

    function _lending() private pure returns (LendingStorage storage $) {
        assembly {
            $.slot := LENDING_STORAGE
        }
    }
}
