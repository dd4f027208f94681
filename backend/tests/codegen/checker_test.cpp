#include "backend/codegen/regalloc/allocation.h"
#include "backend/tests/support/toy_machine.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace lockstep::codegen::toy {
namespace {

using testing::HasSubstr;

constexpr const char *kLost = "is not where it is read from";

/// Checks an allocation that is given by hand: a register for each operand that names a value.
std::string verdict(MachineFunction &function, const std::vector<Register> &registers,
                    ScratchVector<Edit> edits = {}) {
  auto next = registers.begin();
  for (Operand &operand : function.operands) {
    if (operand.role != Role::Successor && operand.role != Role::BlockArgument) {
      operand.assigned = *next++;
    }
  }
  const Allocation allocation{.edits = std::move(edits), .usedRegisters = kTarget.allocatable[0]};
  const Result<void> checked = checkAllocation(function, allocation);
  return checked ? "right" : checked.error().message;
}

Edit copyAt(uint32_t position, Register to, Register from) {
  return {position, {Location::in(to), Location::in(from)}};
}

TEST(AllocationChecker, FollowsValuesThroughRegisters) {
  Program program;
  const VReg first = program.compute(Make);
  const VReg second = program.compute(Make);
  program.compute(Add, {first, second});
  MachineFunction &function = program.finish();
  EXPECT_EQ(verdict(function, {0, 1, 0, 0, 1}), "right");
  EXPECT_EQ(verdict(function, {0, 1, 2, 2, 1}, {copyAt(3, 2, 0)}), "right");
  EXPECT_THAT(verdict(function, {0, 0, 0, 0, 0}), HasSubstr(kLost));
  EXPECT_THAT(verdict(function, {0, 1, 2, 0, 1}), HasSubstr("tied"));
  EXPECT_THAT(verdict(function, {0, kScratch, 0, 0, kScratch}), HasSubstr("may not be in"));
  EXPECT_THAT(verdict(function, {kNoRegister, 1, 0, 0, 1}), HasSubstr("needs a register"));
  EXPECT_THAT(verdict(function, {0, 1, 0, 0, kNoRegister}), HasSubstr("no spill slot"));
}

TEST(AllocationChecker, KnowsFixedAndEarlyOperands) {
  Program program;
  const VReg first = program.compute(Make);
  const VReg second = program.compute(Make);
  program.compute(Divide, {program.fresh(), first, second});
  MachineFunction &function = program.finish();
  EXPECT_EQ(verdict(function, {0, 2, 0, 1, 0, 2}), "right");
  EXPECT_THAT(verdict(function, {3, 2, 0, 1, 3, 2}), HasSubstr("may not be in"));
  EXPECT_THAT(verdict(function, {0, 1, 0, 1, 0, 1}), HasSubstr(kLost));
}

TEST(AllocationChecker, KnowsWhatACallDestroys) {
  Program program;
  const VReg kept = program.compute(Make);
  program.compute(Call, {kept, kept});
  program.emit(Take, {kept});
  MachineFunction &function = program.finish();
  EXPECT_EQ(verdict(function, {3, 0, 1, 0, 3}, {copyAt(2, 0, 3), copyAt(2, 1, 3)}), "right");
  EXPECT_THAT(verdict(function, {2, 0, 1, 0, 2}, {copyAt(2, 0, 2), copyAt(2, 1, 2)}),
              HasSubstr(kLost));
}

TEST(AllocationChecker, DoesNotTakeAParameterForThatOfTheNextRound) {
  Program program;
  const Label header = program.function.addLabel();
  program.jump(header, std::vector{program.compute(Make)});
  const VReg parameter = program.fresh();
  program.begin(header, std::vector{parameter});
  program.emit(Take, {parameter});
  const VReg next = program.compute(Make);
  const Label exit = program.branch();
  const uint32_t backEdge = program.position();
  program.jump(header, std::vector{next});
  program.begin(exit);
  MachineFunction &function = program.finish();
  EXPECT_EQ(verdict(function, {0, 0, 0, 1}, {copyAt(backEdge, 0, 1)}), "right");
  EXPECT_THAT(verdict(function, {0, 0, 0, 1}), HasSubstr(kLost));
}

class SpilledFunction : public testing::Test {
protected:
  SpilledFunction() {
    std::vector<VReg> values(8);
    std::ranges::generate(values, [&] { return program.compute(Make); });
    for (const VReg value : values) {
      program.emit(Take, {value});
    }
    allocation = allocateRegisters(program.finish());
  }

  Program program;
  Allocation allocation;
};

TEST_F(SpilledFunction, FailsWithoutAnyOneOfItsMoves) {
  ASSERT_TRUE(checkAllocation(program.function, allocation));
  ASSERT_EQ(allocation.edits.size(), 8);
  for (int index = 0; index < 8; ++index) {
    Allocation corrupted = allocation;
    corrupted.edits.erase(corrupted.edits.begin() + index);
    EXPECT_FALSE(checkAllocation(program.function, corrupted)) << index;
  }
}

TEST_F(SpilledFunction, FailsWhenSlotsOverlap) {
  std::ranges::fill(allocation.slotOffsets, 0);
  EXPECT_FALSE(checkAllocation(program.function, allocation));
}

TEST_F(SpilledFunction, FailsWhenARegisterWouldNotBeSaved) {
  allocation.usedRegisters &= ~kPreserved;
  EXPECT_FALSE(checkAllocation(program.function, allocation));
}

} // namespace
} // namespace lockstep::codegen::toy
