// SPDX-License-Identifier: MIT
// OpenZeppelin Contracts (last updated v5.6.0) (governance/TimelockController.sol)
pragma solidity ^0.8.20;

// Woven by Weft from TimelockController in @openzeppelin/contracts/governance/TimelockController.sol, and monitors/TimelockController.dea.

import {AccessControl} from "@openzeppelin/contracts/access/AccessControl.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ERC1155Holder} from "@openzeppelin/contracts/token/ERC1155/utils/ERC1155Holder.sol";
import {ERC721Holder} from "@openzeppelin/contracts/token/ERC721/utils/ERC721Holder.sol";

/**
 * @dev Contract module which acts as a timelocked controller. When set as the
 * owner of an `Ownable` smart contract, it enforces a timelock on all
 * `onlyOwner` maintenance operations. This gives time for users of the
 * controlled contract to exit before a potentially dangerous maintenance
 * operation is applied.
 *
 * By default, this contract is self administered, meaning administration tasks
 * have to go through the timelock process. The proposer (resp executor) role
 * is in charge of proposing (resp executing) operations. A common use case is
 * to position this {TimelockController} as the owner of a smart contract, with
 * a multisig or a DAO as the sole proposer.
 */
contract MonitoredTimelockController is AccessControl, ERC721Holder, ERC1155Holder {
    bytes32 public constant PROPOSER_ROLE = keccak256("PROPOSER_ROLE");
    bytes32 public constant EXECUTOR_ROLE = keccak256("EXECUTOR_ROLE");
    bytes32 public constant CANCELLER_ROLE = keccak256("CANCELLER_ROLE");
    uint256 internal constant DONE_TIMESTAMP = uint256(1);

    mapping(bytes32 id => uint256) private _timestamps;
    uint256 private _minDelay;

    enum OperationState {
        Unset,
        Waiting,
        Ready,
        Done
    }

    /**
     * @dev Mismatch between the parameters length for an operation call.
     */
    error TimelockInvalidOperationLength(uint256 targets, uint256 payloads, uint256 values);

    /**
     * @dev The schedule operation doesn't meet the minimum delay.
     */
    error TimelockInsufficientDelay(uint256 delay, uint256 minDelay);

    /**
     * @dev The current state of an operation is not as required.
     * The `expectedStates` is a bitmap with the bits enabled for each OperationState enum position
     * counting from right to left.
     *
     * See {_encodeStateBitmap}.
     */
    error TimelockUnexpectedOperationState(bytes32 operationId, bytes32 expectedStates);

    /**
     * @dev The predecessor to an operation not yet done.
     */
    error TimelockUnexecutedPredecessor(bytes32 predecessorId);

    /**
     * @dev The caller account is not authorized.
     */
    error TimelockUnauthorizedCaller(address caller);

    /**
     * @dev Emitted when a call is scheduled as part of operation `id`.
     */
    event CallScheduled(
        bytes32 indexed id,
        uint256 indexed index,
        address target,
        uint256 value,
        bytes data,
        bytes32 predecessor,
        uint256 delay
    );

    /**
     * @dev Emitted when a call is performed as part of operation `id`.
     */
    event CallExecuted(bytes32 indexed id, uint256 indexed index, address target, uint256 value, bytes data);

    /**
     * @dev Emitted when new proposal is scheduled with non-zero salt.
     */
    event CallSalt(bytes32 indexed id, bytes32 salt);

    /**
     * @dev Emitted when operation `id` is cancelled.
     */
    event Cancelled(bytes32 indexed id);

    /**
     * @dev Emitted when the minimum delay for future operations is modified.
     */
    event MinDelayChange(uint256 oldDuration, uint256 newDuration);

    /**
     * @dev Initializes the contract with the following parameters:
     *
     * - `minDelay`: initial minimum delay in seconds for operations
     * - `proposers`: accounts to be granted proposer and canceller roles
     * - `executors`: accounts to be granted executor role
     * - `admin`: optional account to be granted admin role; disable with zero address
     *
     * IMPORTANT: The optional admin can aid with initial configuration of roles after deployment
     * without being subject to delay, but this role should be subsequently renounced in favor of
     * administration through timelocked proposals. Previous versions of this contract would assign
     * this admin to the deployer automatically and should be renounced as well.
     */
    constructor(uint256 minDelay, address[] memory proposers, address[] memory executors, address admin) {
        // self administration
        _grantRole(DEFAULT_ADMIN_ROLE, address(this));

        // optional admin
        if (admin != address(0)) {
            _grantRole(DEFAULT_ADMIN_ROLE, admin);
        }

        // register proposers and cancellers
        for (uint256 i = 0; i < proposers.length; ++i) {
            _grantRole(PROPOSER_ROLE, proposers[i]);
            _grantRole(CANCELLER_ROLE, proposers[i]);
        }

        // register executors
        for (uint256 i = 0; i < executors.length; ++i) {
            _grantRole(EXECUTOR_ROLE, executors[i]);
        }

        _minDelay = minDelay;
        emit MinDelayChange(0, minDelay);
    }

    /**
     * @dev Modifier to make a function callable only by a certain role. In
     * addition to checking the sender's role, `address(0)` 's role is also
     * considered. Granting a role to `address(0)` is equivalent to enabling
     * this role for everyone.
     */
    modifier onlyRoleOrOpenRole(bytes32 role) {
        if (!hasRole(role, address(0))) {
            _checkRole(role, _msgSender());
        }
        _;
    }

    /**
     * @dev Contract might receive/hold ETH as part of the maintenance process.
     */
    receive() external payable virtual {}

    /// @inheritdoc AccessControl
    function supportsInterface(
        bytes4 interfaceId
    ) public view virtual override(AccessControl, ERC1155Holder) returns (bool) {
        return super.supportsInterface(interfaceId);
    }

    /**
     * @dev Returns whether an id corresponds to a registered operation. This
     * includes both Waiting, Ready, and Done operations.
     */
    function isOperation(bytes32 id) public view returns (bool) {
        return getOperationState(id) != OperationState.Unset;
    }

    /**
     * @dev Returns whether an operation is pending or not. Note that a "pending" operation may also be "ready".
     */
    function isOperationPending(bytes32 id) public view returns (bool) {
        OperationState state = getOperationState(id);
        return state == OperationState.Waiting || state == OperationState.Ready;
    }

    /**
     * @dev Returns whether an operation is ready for execution. Note that a "ready" operation is also "pending".
     */
    function isOperationReady(bytes32 id) public view returns (bool) {
        return getOperationState(id) == OperationState.Ready;
    }

    /**
     * @dev Returns whether an operation is done or not.
     */
    function isOperationDone(bytes32 id) public view returns (bool) {
        return getOperationState(id) == OperationState.Done;
    }

    /**
     * @dev Returns the timestamp at which an operation becomes ready (0 for
     * unset operations, 1 for done operations).
     */
    function getTimestamp(bytes32 id) public view virtual returns (uint256) {
        return _timestamps[id];
    }

    /**
     * @dev Returns operation state.
     */
    function getOperationState(bytes32 id) public view virtual returns (OperationState) {
        uint256 timestamp = getTimestamp(id);
        if (timestamp == 0) {
            return OperationState.Unset;
        } else if (timestamp == DONE_TIMESTAMP) {
            return OperationState.Done;
        } else if (timestamp > block.timestamp) {
            return OperationState.Waiting;
        } else {
            return OperationState.Ready;
        }
    }

    /**
     * @dev Returns the minimum delay in seconds for an operation to become valid.
     *
     * This value can be changed by executing an operation that calls `updateDelay`.
     */
    function getMinDelay() public view virtual returns (uint256) {
        return _minDelay;
    }

    /**
     * @dev Returns the identifier of an operation containing a single
     * transaction.
     */
    function hashOperation(
        address target,
        uint256 value,
        bytes calldata data,
        bytes32 predecessor,
        bytes32 salt
    ) public pure virtual returns (bytes32) {
        return keccak256(abi.encode(target, value, data, predecessor, salt));
    }

    /**
     * @dev Returns the identifier of an operation containing a batch of
     * transactions.
     */
    function hashOperationBatch(
        address[] calldata targets,
        uint256[] calldata values,
        bytes[] calldata payloads,
        bytes32 predecessor,
        bytes32 salt
    ) public pure virtual returns (bytes32) {
        return keccak256(abi.encode(targets, values, payloads, predecessor, salt));
    }

    /**
     * @dev Schedule an operation containing a single transaction.
     *
     * Emits {CallSalt} if salt is nonzero, and {CallScheduled}.
     *
     * Requirements:
     *
     * - the caller must have the 'proposer' role.
     */
    function schedule(
        address target,
        uint256 value,
        bytes calldata data,
        bytes32 predecessor,
        bytes32 salt,
        uint256 delay
    ) public virtual onlyRole(PROPOSER_ROLE) {
        bytes32 id = hashOperation(target, value, data, predecessor, salt);
        _schedule(id, delay);
        emit CallScheduled(id, 0, target, value, data, predecessor, delay);
        if (salt != bytes32(0)) {
            emit CallSalt(id, salt);
        }
        // Weft: Operation, after schedule (monitors/TimelockController.dea:17)
        {
            uint256 weftBase = _weftOperationBase(id);
            uint256 weftWord = _weftLoad(weftBase, 0);
            if (uint32(msg.sig) == uint32(WEFT_SCHEDULE_MONITORED)) {
                _weftOperationAfterSchedule(weftBase, id, weftWord, delay, 1);
            } else if (int256(weftWord) < 0) {
                _weftOperationAfterSchedule(weftBase, id, weftWord, delay, 0);
            }
        }
    }

    /**
     * @dev Schedule an operation containing a batch of transactions.
     *
     * Emits {CallSalt} if salt is nonzero, and one {CallScheduled} event per transaction in the batch.
     *
     * Requirements:
     *
     * - the caller must have the 'proposer' role.
     */
    function scheduleBatch(
        address[] calldata targets,
        uint256[] calldata values,
        bytes[] calldata payloads,
        bytes32 predecessor,
        bytes32 salt,
        uint256 delay
    ) public virtual onlyRole(PROPOSER_ROLE) {
        if (targets.length != values.length || targets.length != payloads.length) {
            revert TimelockInvalidOperationLength(targets.length, payloads.length, values.length);
        }

        bytes32 id = hashOperationBatch(targets, values, payloads, predecessor, salt);
        _schedule(id, delay);
        for (uint256 i = 0; i < targets.length; ++i) {
            emit CallScheduled(id, i, targets[i], values[i], payloads[i], predecessor, delay);
        }
        if (salt != bytes32(0)) {
            emit CallSalt(id, salt);
        }
        // Weft: Operation, after scheduleBatch (monitors/TimelockController.dea:19)
        {
            uint256 weftBase = _weftOperationBase(id);
            uint256 weftWord = _weftLoad(weftBase, 0);
            if (uint32(msg.sig) == uint32(WEFT_SCHEDULE_BATCH_MONITORED)) {
                _weftOperationAfterScheduleBatch(weftBase, id, weftWord, delay, 1);
            } else if (int256(weftWord) < 0) {
                _weftOperationAfterScheduleBatch(weftBase, id, weftWord, delay, 0);
            }
        }
    }

    /**
     * @dev Schedule an operation that is to become valid after a given delay.
     */
    function _schedule(bytes32 id, uint256 delay) private {
        if (isOperation(id)) {
            revert TimelockUnexpectedOperationState(id, _encodeStateBitmap(OperationState.Unset));
        }
        uint256 minDelay = getMinDelay();
        if (delay < minDelay) {
            revert TimelockInsufficientDelay(delay, minDelay);
        }
        _timestamps[id] = block.timestamp + delay;
    }

    /**
     * @dev Cancel an operation.
     *
     * Requirements:
     *
     * - the caller must have the 'canceller' role.
     */
    function cancel(bytes32 id) public virtual onlyRole(CANCELLER_ROLE) {
        if (!isOperationPending(id)) {
            revert TimelockUnexpectedOperationState(
                id,
                _encodeStateBitmap(OperationState.Waiting) | _encodeStateBitmap(OperationState.Ready)
            );
        }
        delete _timestamps[id];

        emit Cancelled(id);
        // Weft: Operation, after cancel (monitors/TimelockController.dea:25)
        {
            uint256 weftBase = _weftOperationBase(id);
            uint256 weftWord = _weftLoad(weftBase, 0);
            if (int256(weftWord) < 0) {
                _weftOperationAfterCancel(weftBase, id, weftWord);
            }
        }
    }

    /**
     * @dev Execute a ready operation containing a single transaction.
     *
     * Emits a {CallExecuted} event.
     *
     * Requirements:
     *
     * - the caller must have the 'executor' role.
     */
    // This function can reenter, but it doesn't pose a risk because _afterCall checks that the proposal is pending,
    // thus any modifications to the operation during reentrancy should be caught.
    // slither-disable-next-line reentrancy-eth
    function execute(
        address target,
        uint256 value,
        bytes calldata payload,
        bytes32 predecessor,
        bytes32 salt
    ) public payable virtual onlyRoleOrOpenRole(EXECUTOR_ROLE) {
        bytes32 id = hashOperation(target, value, payload, predecessor, salt);

        _beforeCall(id, predecessor);
        _execute(target, value, payload);
        emit CallExecuted(id, 0, target, value, payload);
        _afterCall(id);
        // Weft: Operation, after execute (monitors/TimelockController.dea:21)
        {
            uint256 weftBase = _weftOperationBase(id);
            uint256 weftWord = _weftLoad(weftBase, 0);
            if (int256(weftWord) < 0) {
                _weftOperationAfterExecute(weftBase, id, weftWord);
            }
        }
    }

    /**
     * @dev Execute a ready operation containing a batch of transactions.
     *
     * Emits one {CallExecuted} event per transaction in the batch.
     *
     * Requirements:
     *
     * - the caller must have the 'executor' role.
     */
    // This function can reenter, but it doesn't pose a risk because _afterCall checks that the proposal is pending,
    // thus any modifications to the operation during reentrancy should be caught.
    // slither-disable-next-line reentrancy-eth
    function executeBatch(
        address[] calldata targets,
        uint256[] calldata values,
        bytes[] calldata payloads,
        bytes32 predecessor,
        bytes32 salt
    ) public payable virtual onlyRoleOrOpenRole(EXECUTOR_ROLE) {
        if (targets.length != values.length || targets.length != payloads.length) {
            revert TimelockInvalidOperationLength(targets.length, payloads.length, values.length);
        }

        bytes32 id = hashOperationBatch(targets, values, payloads, predecessor, salt);

        _beforeCall(id, predecessor);
        for (uint256 i = 0; i < targets.length; ++i) {
            address target = targets[i];
            uint256 value = values[i];
            bytes calldata payload = payloads[i];
            _execute(target, value, payload);
            emit CallExecuted(id, i, target, value, payload);
        }
        _afterCall(id);
        // Weft: Operation, after executeBatch (monitors/TimelockController.dea:23)
        {
            uint256 weftBase = _weftOperationBase(id);
            uint256 weftWord = _weftLoad(weftBase, 0);
            if (int256(weftWord) < 0) {
                _weftOperationAfterExecuteBatch(weftBase, id, weftWord);
            }
        }
    }

    /**
     * @dev Execute an operation's call.
     */
    function _execute(address target, uint256 value, bytes calldata data) internal virtual {
        (bool success, bytes memory returndata) = target.call{value: value}(data);
        Address.verifyCallResult(success, returndata);
    }

    /**
     * @dev Checks before execution of an operation's calls.
     */
    function _beforeCall(bytes32 id, bytes32 predecessor) private view {
        if (!isOperationReady(id)) {
            revert TimelockUnexpectedOperationState(id, _encodeStateBitmap(OperationState.Ready));
        }
        if (predecessor != bytes32(0) && !isOperationDone(predecessor)) {
            revert TimelockUnexecutedPredecessor(predecessor);
        }
    }

    /**
     * @dev Checks after execution of an operation's calls.
     */
    function _afterCall(bytes32 id) private {
        if (!isOperationReady(id)) {
            revert TimelockUnexpectedOperationState(id, _encodeStateBitmap(OperationState.Ready));
        }
        _timestamps[id] = DONE_TIMESTAMP;
    }

    /**
     * @dev Changes the minimum timelock duration for future operations.
     *
     * Emits a {MinDelayChange} event.
     *
     * Requirements:
     *
     * - the caller must be the timelock itself. This can only be achieved by scheduling and later executing
     * an operation where the timelock is the target and the data is the ABI-encoded call to this function.
     */
    function updateDelay(uint256 newDelay) public virtual {
        address sender = _msgSender();
        if (sender != address(this)) {
            revert TimelockUnauthorizedCaller(sender);
        }
        emit MinDelayChange(_minDelay, newDelay);
        _minDelay = newDelay;
    }

    /**
     * @dev Encodes a `OperationState` into a `bytes32` representation where each bit enabled corresponds to
     * the underlying position in the `OperationState` enum. For example:
     *
     * 0x000...1000
     *   ^^^^^^----- ...
     *         ^---- Done
     *          ^--- Ready
     *           ^-- Waiting
     *            ^- Unset
     */
    function _encodeStateBitmap(OperationState operationState_) internal pure returns (bytes32) {
        return bytes32(1 << uint8(operationState_));
    }

    // ---- Weft: names ----

    // Operation (monitors/TimelockController.dea:3): its id, its states and its events.
    bytes4 private constant LARVA_Operation = 0x876ba582;
    uint256 private constant LARVA_Operation_Unset = 0;
    uint256 private constant LARVA_Operation_Waiting = 1;
    uint256 private constant LARVA_Operation_Over = 2;
    uint256 private constant LARVA_Operation_after_schedule = 0;
    uint256 private constant LARVA_Operation_after_scheduleBatch = 1;
    uint256 private constant LARVA_Operation_after_execute = 2;
    uint256 private constant LARVA_Operation_after_executeBatch = 3;
    uint256 private constant LARVA_Operation_after_cancel = 4;

    /// @notice A monitor objected to the event `trigger`, which came while its instance `key` was in `state`.
    error MonitorViolation(bytes4 automaton, uint256 state, uint256 trigger, bytes32 key);

    // The ERC-7201 slot of "weft.Operation".
    uint256 private constant WEFT_OPERATION_SLOT = 0xbedeeacc54c1eea8f42fc8c72fad618bdc8c4ebe74b44eed85c626a42a68bb00;

    bytes4 private constant WEFT_SCHEDULE_MONITORED = 0x2ecdbfd8; // scheduleMonitored(address,uint256,bytes,bytes32,bytes32,uint256)

    bytes4 private constant WEFT_SCHEDULE_BATCH_MONITORED = 0x9007c2d0; // scheduleBatchMonitored(address[],uint256[],bytes[],bytes32,bytes32,uint256)

    // ---- Weft: entry points ----

    /// @notice The same as `schedule`, and the Operation that it starts is monitored.
    function scheduleMonitored(
        address target,
        uint256 value,
        bytes calldata data,
        bytes32 predecessor,
        bytes32 salt,
        uint256 delay
    ) external {
        schedule(target, value, data, predecessor, salt, delay);
    }

    /// @notice The same as `scheduleBatch`, and the Operation that it starts is monitored.
    function scheduleBatchMonitored(
        address[] calldata targets,
        uint256[] calldata values,
        bytes[] calldata payloads,
        bytes32 predecessor,
        bytes32 salt,
        uint256 delay
    ) external {
        scheduleBatch(targets, values, payloads, predecessor, salt, delay);
    }

    /// @notice The state of Operation, as one of the LARVA_Operation_ constants.
    function operationState(bytes32 id) external view returns (uint256) {
        uint256 base = _weftOperationBase(id);
        return ((_weftLoad(base, 0) >> 247) & 0xff);
    }

    /// @notice Whether this Operation is monitored.
    function isOperationMonitored(bytes32 id) external view returns (bool) {
        uint256 base = _weftOperationBase(id);
        return (_weftLoad(base, 0) >> 255) != 0;
    }

    // ---- Weft: transitions ----

    function _weftOperationViolation(uint256 state_2, uint256 trigger, bytes32 id) private pure {
        revert MonitorViolation(LARVA_Operation, state_2, trigger, id);
    }

    // Forgets the key's Operation, and begins a new one if flag is 1. The caller stores the result.
    function _weftOperationRestart(uint256 word, uint256 flag) private pure returns (uint256) {
        return (word & ~(uint256(0x1ffffffffffffffffffffffffffffffffff) << 119)) | (flag << 255);
    }

    // Operation: after schedule
    function _weftOperationAfterSchedule(
        uint256 base,
        bytes32 id,
        uint256 word,
        uint256 delay,
        uint256 monitored
    ) private {
        uint256 state_2 = ((word >> 247) & 0xff);
        if (!((word >> 255) == 0 || state_2 == LARVA_Operation_Over))
            _weftOperationViolation(state_2, LARVA_Operation_after_schedule, id);
        word = _weftOperationRestart(word, monitored);
        if (monitored == 0) {
            assembly {
                sstore(add(base, 0), word)
            }
            return;
        }
        uint256 readyAt = ((word << 9) >> 128);
        if (readyAt >> 127 != 0) readyAt = _weftLoad(_weftOperationOverflow(base), 1);
        // Unset -> Waiting (monitors/TimelockController.dea:17)
        word ^= (LARVA_Operation_Unset ^ LARVA_Operation_Waiting) << 247;
        readyAt = block.timestamp + delay;
        if (readyAt >> 127 != 0) {
            // Too large to pack: the top bit says that readyAt is in a slot of its own.
            _weftStore(_weftOperationOverflow(base), 1, readyAt);
            readyAt = 1 << 127;
        }
        word ^= (((word << 9) >> 128) ^ readyAt) << 119;
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Operation: after scheduleBatch
    function _weftOperationAfterScheduleBatch(
        uint256 base,
        bytes32 id,
        uint256 word,
        uint256 delay,
        uint256 monitored
    ) private {
        uint256 state_2 = ((word >> 247) & 0xff);
        if (!((word >> 255) == 0 || state_2 == LARVA_Operation_Over))
            _weftOperationViolation(state_2, LARVA_Operation_after_scheduleBatch, id);
        word = _weftOperationRestart(word, monitored);
        if (monitored == 0) {
            assembly {
                sstore(add(base, 0), word)
            }
            return;
        }
        uint256 readyAt = ((word << 9) >> 128);
        if (readyAt >> 127 != 0) readyAt = _weftLoad(_weftOperationOverflow(base), 1);
        // Unset -> Waiting (monitors/TimelockController.dea:19)
        word ^= (LARVA_Operation_Unset ^ LARVA_Operation_Waiting) << 247;
        readyAt = block.timestamp + delay;
        if (readyAt >> 127 != 0) {
            // Too large to pack: the top bit says that readyAt is in a slot of its own.
            _weftStore(_weftOperationOverflow(base), 1, readyAt);
            readyAt = 1 << 127;
        }
        word ^= (((word << 9) >> 128) ^ readyAt) << 119;
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Operation: after cancel
    function _weftOperationAfterCancel(uint256 base, bytes32 id, uint256 word) private {
        uint256 state_2 = ((word >> 247) & 0xff);
        if (state_2 != LARVA_Operation_Waiting) _weftOperationViolation(state_2, LARVA_Operation_after_cancel, id);
        // Waiting -> Over (monitors/TimelockController.dea:25)
        word ^= (LARVA_Operation_Waiting ^ LARVA_Operation_Over) << 247;
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Operation: after execute
    function _weftOperationAfterExecute(uint256 base, bytes32 id, uint256 word) private {
        uint256 state_2 = ((word >> 247) & 0xff);
        uint256 readyAtPacked = ((word << 9) >> 128);
        uint256 readyAt = readyAtPacked;
        if (readyAt >> 127 != 0) readyAt = _weftLoad(_weftOperationOverflow(base), 1);
        if (state_2 != LARVA_Operation_Waiting) _weftOperationViolation(state_2, LARVA_Operation_after_execute, id);
        if (block.timestamp >= readyAt) {
            // Waiting -> Over (monitors/TimelockController.dea:21)
            word ^= (LARVA_Operation_Waiting ^ LARVA_Operation_Over) << 247;
        } else {
            _weftOperationViolation(state_2, LARVA_Operation_after_execute, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // Operation: after executeBatch
    function _weftOperationAfterExecuteBatch(uint256 base, bytes32 id, uint256 word) private {
        uint256 state_2 = ((word >> 247) & 0xff);
        uint256 readyAtPacked = ((word << 9) >> 128);
        uint256 readyAt = readyAtPacked;
        if (readyAt >> 127 != 0) readyAt = _weftLoad(_weftOperationOverflow(base), 1);
        if (state_2 != LARVA_Operation_Waiting)
            _weftOperationViolation(state_2, LARVA_Operation_after_executeBatch, id);
        if (block.timestamp >= readyAt) {
            // Waiting -> Over (monitors/TimelockController.dea:23)
            word ^= (LARVA_Operation_Waiting ^ LARVA_Operation_Over) << 247;
        } else {
            _weftOperationViolation(state_2, LARVA_Operation_after_executeBatch, id);
        }
        assembly {
            sstore(add(base, 0), word)
        }
    }

    // ---- Weft: storage ----

    // Slots for what does not fit the packed words. The salt follows the slot of "weft.Operation".
    function _weftOperationOverflow(uint256 base) private pure returns (uint256 place) {
        assembly ("memory-safe") {
            mstore(0, base)
            mstore(32, 0xbedeeacc54c1eea8f42fc8c72fad618bdc8c4ebe74b44eed85c626a42a68bb01)
            place := keccak256(0, 64)
        }
    }

    function _weftLoad(uint256 base, uint256 offset) private view returns (uint256 word) {
        assembly {
            word := sload(add(base, offset))
        }
    }

    function _weftStore(uint256 base, uint256 offset, uint256 word) private {
        assembly {
            sstore(add(base, offset), word)
        }
    }

    // The slot from which word 0 of weft.Operation is counted.
    function _weftOperationBase(bytes32 id) private pure returns (uint256 place) {
        uint256 index_2 = uint256(id);
        assembly ("memory-safe") {
            mstore(0, index_2)
            mstore(32, WEFT_OPERATION_SLOT)
            place := keccak256(0, 64)
        }
    }
}
