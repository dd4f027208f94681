// The checker runs the allocated function on names in place of numbers. Each register and each word
// of spill memory holds the set of values that it is known to equal. A definition sets a name, a
// move copies names, a jump gives each argument its parameter's name as well, and where paths meet
// only what holds on all of them is kept. An allocation is right if every use finds its name where
// it was told to look. The checker shares no analysis with the allocator.
//
// From one block to the next, a word of memory keeps only the names whose home it is. No use looks
// for another there, and nested loops that all start from one value would pile them up.

#include "backend/codegen/regalloc/allocation.h"
#include "backend/codegen/regalloc/known_names.h"
#include "backend/ir/try.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::codegen {
namespace {

constexpr uint32_t kWordSize = 8;

/// The registers are the first cells, then the words of the spill area, then the lent words.
using Cell = KnownNames::Cell;
using Names = KnownNames::Names;

struct Cells {
  Cell first = 0;
  uint32_t count = 1;
};

bool has(const Names &names, VReg value) { return std::ranges::find(names, value) != names.end(); }

std::map<VReg, Cell> placeLentValues(const MachineFunction &function, Cell first) {
  std::map<VReg, Cell> cells;
  for (VReg value{0}; value.index < function.vregs.size(); ++value.index) {
    if (function.info(value).home == Home::Lent) {
      cells[value] = first++;
    }
  }
  return cells;
}

class Checker {
public:
  Checker(const MachineFunction &function, const Allocation &allocation)
      : function_(function), allocation_(allocation),
        firstLent_(kRegisterCount + allocation.spillBytes / kWordSize),
        lent_(placeLentValues(function, firstLent_)),
        cells_(function.blockCount(), firstLent_ + static_cast<Cell>(lent_.size())) {}

  Result<void> run() {
    if (!std::ranges::is_sorted(allocation_.edits, {}, &Edit::position)) {
      return fail("the moves are out of order");
    }
    pending_.insert(0);
    // Facts only ever shrink, so a use that fails before they settle would fail afterwards too.
    // Each round goes on to the end, or every loop would start those within it again.
    for (uint32_t block = 0; !pending_.empty(); ++block) {
      const auto next = pending_.lower_bound(block);
      block = pending_.extract(next != pending_.end() ? next : pending_.begin()).value();
      LOCKSTEP_TRY(runBlock(block));
    }
    return {};
  }

private:
  std::unexpected<Error> fault(std::string_view what) const {
    const Instruction &instruction = function_.instructions[position_];
    return fail(fmt::format("at machine instruction {} ({}): {}", position_,
                            function_.info(instruction).name, what));
  }

  /// Nothing for a value that has no home, or a misplaced one.
  std::optional<Cells> homeOf(VReg value) const {
    const VRegInfo &info = function_.info(value);
    if (info.home == Home::Lent) {
      return Cells{lent_.at(value)};
    }
    if (info.isConstant() || value.index >= allocation_.slotOffsets.size()) {
      return std::nullopt;
    }
    const uint64_t offset = allocation_.slotOffsets[value.index];
    if (offset % info.size != 0 || offset + info.size > allocation_.spillBytes) {
      return std::nullopt;
    }
    return Cells{kRegisterCount + static_cast<Cell>(offset / kWordSize), info.size / kWordSize};
  }

  Result<Cells> cellsOf(Location location) const {
    if (location.isRegister()) {
      return Cells{location.reg()};
    }
    if (const std::optional<Cells> home = homeOf(location.value())) {
      return *home;
    }
    return fault(fmt::format("v{} has no spill slot, or a misplaced one", location.value().index));
  }

  /// Leaves the names in `read_`.
  Result<void> read(Location location) {
    if (!location.isRegister() && function_.info(location.value()).isConstant()) {
      read_.assign(1, location.value());
      return {};
    }
    const Cells cells = LOCKSTEP_TRY(cellsOf(location));
    read_ = cells_[cells.first];
    for (uint32_t word = 1; word < cells.count; ++word) {
      std::erase_if(read_, [&](VReg value) { return !has(cells_[cells.first + word], value); });
    }
    return {};
  }

  Result<void> runMove(const Move &move) {
    if (!move.to.isRegister() && !move.from.isRegister()) {
      return fault("a move goes from memory to memory");
    }
    if (move.to.isRegister() && !contains(allocation_.usedRegisters, move.to.reg()) &&
        std::ranges::count(function_.target.scratch, move.to.reg()) == 0) {
      return fault("a move writes a register that is not recorded as used");
    }
    LOCKSTEP_TRY(read(move.from));
    const Cells cells = LOCKSTEP_TRY(cellsOf(move.to));
    for (uint32_t word = 0; word < cells.count; ++word) {
      cells_[cells.first + word] = read_;
    }
    return {};
  }

  Result<void> checkPlace(const Operand &operand, unsigned &memoryOperands) const {
    const VRegInfo &info = function_.info(operand.vreg());
    if (operand.assigned == kNoRegister) {
      const bool fits = info.isInMemory() && info.size >= function_.instructions[position_].size;
      if (operand.role != Role::UseOrMemory || !fits || ++memoryOperands > 1) {
        return fault(fmt::format("v{} needs a register", operand.index));
      }
      return {};
    }
    const RegisterSet allowed =
        function_.target.allocatable[std::to_underlying(info.registerClass)] &
        allocation_.usedRegisters;
    if (!contains(allowed, operand.assigned) ||
        (operand.fixed != kNoRegister && operand.fixed != operand.assigned)) {
      return fault(fmt::format("v{} may not be in register {}", operand.index, operand.assigned));
    }
    return {};
  }

  Result<void> checkPlaces(std::span<const Operand> operands) const {
    unsigned memoryOperands = function_.instructions[position_].memory.base != Base::None ? 1 : 0;
    RegisterSet written = 0;
    for (const Operand &operand : operands) {
      if (!isDef(operand.role) && operand.role != Role::Use && operand.role != Role::UseOrMemory) {
        continue;
      }
      LOCKSTEP_TRY(checkPlace(operand, memoryOperands));
      if (operand.role == Role::TiedDef && operand.assigned != operands[1].assigned) {
        return fault("the result is not in the register that it is tied to");
      }
      if (isDef(operand.role)) {
        if (contains(written, operand.assigned)) {
          return fault("two results share a register");
        }
        written |= only(operand.assigned);
      }
    }
    return {};
  }

  Result<void> checkUse(const Operand &operand) {
    LOCKSTEP_TRY(read(operand.assigned != kNoRegister ? Location::in(operand.assigned)
                                                      : Location::homeOf(operand.vreg())));
    if (!has(read_, operand.vreg())) {
      return fault(fmt::format("v{} is not where it is read from", operand.index));
    }
    return {};
  }

  Result<void> runInstruction() {
    const auto operands = function_.operandsAt(position_);
    LOCKSTEP_TRY(checkPlaces(operands));
    for (const Operand &operand : operands) {
      if (operand.role == Role::EarlyDef) {
        cells_[operand.assigned].clear();
      }
    }
    for (const Operand &operand : operands) {
      if (operand.role == Role::Use || operand.role == Role::UseOrMemory) {
        LOCKSTEP_TRY(checkUse(operand));
      }
    }
    for (const Register reg : function_.target.scratch) {
      cells_[reg].clear();
    }
    if (function_.info(function_.instructions[position_]).has(kCalls)) {
      for (const Register reg : RegistersIn{~function_.target.preserved}) {
        cells_[reg].clear();
      }
    }
    // No copy from an earlier round can bear the name: the first round brings none.
    for (const Operand &operand : operands) {
      if (isDef(operand.role)) {
        cells_[operand.assigned].assign(1, operand.vreg());
      }
    }
    return {};
  }

  bool mayHold(Cell cell, VReg value) const {
    const std::optional<Cells> home = cell < kRegisterCount ? Cells{cell} : homeOf(value);
    return home && cell >= home->first && cell - home->first < home->count;
  }

  /// Follows an edge, on which the parameters' names are given out anew.
  void cross(uint32_t block, uint32_t successor) {
    std::vector<std::pair<VReg, VReg>> passed;
    Names renamed;
    const auto parameters = function_.parameters(successor);
    for (size_t index = 0; index < parameters.size(); ++index) {
      const VReg parameter = parameters[index].vreg();
      passed.emplace_back(function_.arguments(block)[index].vreg(), parameter);
      renamed.push_back(parameter);
      const Cells home = homeOf(parameter).value_or(Cells{});
      cells_.touch(home.first);
      cells_.touch(home.first + std::max(home.count, 1U) - 1);
    }
    std::ranges::sort(passed);
    std::ranges::sort(renamed);
    cells_.touch(0);
    cells_.touch(kRegisterCount - 1);

    const auto rename = [&](Cell cell, Names &names) {
      read_.clear();
      std::swap(read_, names);
      for (const VReg value : read_) {
        if (!std::ranges::binary_search(renamed, value)) {
          names.push_back(value);
        }
        for (const auto &[argument, parameter] :
             std::ranges::equal_range(passed, value, {}, &std::pair<VReg, VReg>::first)) {
          names.push_back(parameter);
        }
      }
      std::erase_if(names, [&](VReg value) { return !mayHold(cell, value); });
    };
    if (cells_.flowInto(successor, rename)) {
      pending_.insert(successor);
    }
  }

  Result<void> runBlock(uint32_t index) {
    cells_.enter(index);
    const MachineBlock &block = function_.blocks[index];
    auto edit = std::ranges::lower_bound(allocation_.edits, block.first, {}, &Edit::position);
    for (position_ = block.first; position_ <= block.last; ++position_) {
      for (; edit != allocation_.edits.end() && edit->position == position_; ++edit) {
        if (position_ == block.first) {
          return fault("a move stands between two blocks");
        }
        LOCKSTEP_TRY(runMove(edit->move));
      }
      if (position_ != block.first) {
        LOCKSTEP_TRY(runInstruction());
      }
    }
    for (const uint32_t successor : function_.successors(index)) {
      cross(index, successor);
    }
    return {};
  }

  const MachineFunction &function_;
  const Allocation &allocation_;
  Cell firstLent_;
  std::map<VReg, Cell> lent_;
  KnownNames cells_;
  std::set<uint32_t> pending_;
  Names read_;
  uint32_t position_ = 0;
};

} // namespace

Result<void> checkAllocation(const MachineFunction &function, const Allocation &allocation) {
  return Checker(function, allocation).run();
}

} // namespace lockstep::codegen
