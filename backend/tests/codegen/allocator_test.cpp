#include "backend/codegen/regalloc/allocation.h"
#include "backend/codegen/regalloc/liveness.h"
#include "backend/tests/support/toy_machine.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace lockstep::codegen::toy {
namespace {

constexpr Weight kHot = Program::kUsual * 8;

Allocation allocateChecked(MachineFunction &function) {
  Allocation allocation = allocateRegisters(function);
  const Result<void> checked = checkAllocation(function, allocation);
  EXPECT_TRUE(checked) << checked.error().message;
  return allocation;
}

std::vector<VReg> makeValues(Program &program, size_t count) {
  std::vector<VReg> values(count);
  std::ranges::generate(values, [&] { return program.compute(Make); });
  return values;
}

void takeAll(Program &program, const std::vector<VReg> &values) {
  for (const VReg value : values) {
    program.emit(Take, {value});
  }
}

auto editsBetween(const Allocation &allocation, uint32_t first, uint32_t end) {
  return std::ranges::count_if(allocation.edits, [&](const Edit &edit) {
    return edit.position >= first && edit.position < end;
  });
}

TEST(Allocator, NeedsNoMovesForALoopThatFits) {
  Program program;
  const VReg step = program.compute(Make);
  const Label header = program.function.addLabel();
  program.jump(header, makeValues(program, 2));
  const std::vector carried{program.fresh(), program.fresh()};
  program.begin(header, carried);
  const VReg counter = program.compute(Add, {step, carried[0]});
  const VReg sum = program.compute(Add, {carried[1], counter});
  const Label exit = program.branch();
  program.jump(header, std::vector{counter, sum});
  program.begin(exit);
  program.emit(Take, {sum});
  EXPECT_TRUE(allocateChecked(program.finish()).edits.empty());
}

TEST(Allocator, SpillsWhatALoopDoesNotUseOutsideIt) {
  Program program;
  const std::vector<VReg> idle = makeValues(program, 4);
  const Label header = program.function.addLabel();
  program.jump(header);
  const uint32_t first = program.position();
  program.begin(header, {}, kHot);
  takeAll(program, makeValues(program, 4));
  const Label exit = program.branch(kHot);
  program.jump(header);
  const uint32_t end = program.position();
  program.begin(exit);
  takeAll(program, idle);

  const Allocation allocation = allocateChecked(program.finish());
  EXPECT_EQ(allocation.spillBytes, 4 * 8);
  EXPECT_EQ(editsBetween(allocation, first, end), 0);
}

TEST(Allocator, StoresOnTheColdPathOnly) {
  Program program;
  const std::vector<VReg> values = makeValues(program, 4);
  const Label usual = program.branch(kColdWeight);
  const uint32_t first = program.position();
  program.compute(Call, {values[0], values[1]});
  const Label join = program.function.addLabel();
  program.jump(join);
  const uint32_t end = program.position();
  program.begin(usual);
  program.jump(join);
  program.begin(join);
  takeAll(program, values);

  const Allocation allocation = allocateChecked(program.finish());
  EXPECT_FALSE(allocation.edits.empty());
  EXPECT_EQ(editsBetween(allocation, first, end), std::ssize(allocation.edits));
}

TEST(Allocator, MakesConstantsAgainAndNeverStoresThem) {
  Program program;
  std::vector<VReg> constants(10);
  std::ranges::generate(constants, [&] { return program.constant(); });
  takeAll(program, constants);
  takeAll(program, constants);
  const Allocation allocation = allocateChecked(program.finish());
  EXPECT_GT(allocation.edits.size(), constants.size());
  EXPECT_EQ(allocation.spillBytes, 0);
}

TEST(Allocator, DefinesWhatCrossesACallInAPreservedRegister) {
  Program program;
  const VReg kept = program.compute(Make);
  program.compute(Call, {program.constant(), program.constant()});
  program.emit(Take, {kept});
  EXPECT_EQ(allocateChecked(program.finish()).spillBytes, 0);
  EXPECT_TRUE(contains(kPreserved, program.function.operandsAt(1).front().assigned));
}

TEST(Allocator, SharesSlotsBetweenLifetimesThatDoNotMeet) {
  Program program;
  for (int round = 0; round < 20; ++round) {
    takeAll(program, makeValues(program, 6));
  }
  EXPECT_EQ(allocateChecked(program.finish()).spillBytes, 2 * 8);
}

TEST(Allocator, StaysRightWhenLivenessRunsOutOfBudget) {
  Program program;
  const std::vector<VReg> values = makeValues(program, 120);
  const Label header = program.function.addLabel();
  program.jump(header);
  program.begin(header);
  takeAll(program, values);
  for (size_t index = 0; index < 240; ++index) {
    const Label join = program.function.addLabel();
    const Label other = program.branch();
    program.compute(Call, {values[index / 2], values[index / 3]});
    program.jump(join);
    program.begin(other);
    program.jump(join);
    program.begin(join);
  }
  const Label exit = program.branch();
  program.jump(header);
  program.begin(exit);
  MachineFunction &function = program.finish();

  const Liveness liveness(function, Loops(function));
  EXPECT_FALSE(liveness.lifetime(values.front()).wide);
  EXPECT_TRUE(liveness.lifetime(values.back()).wide);
  allocateChecked(function);
}

/// Nested branches and loops that pass their values round in random order.
class RandomProgram {
public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    std::vector<VReg> values = makeValues(program, 3);
    values.push_back(program.constant());
    fill(values, 3);
    takeAll(program, choose(values, 6));
  }

  Program program;

private:
  VReg pick(const std::vector<VReg> &values) { return values[random_() % values.size()]; }

  std::vector<VReg> choose(const std::vector<VReg> &values, size_t count) {
    std::vector<VReg> chosen(count);
    std::ranges::generate(chosen, [&] { return pick(values); });
    return chosen;
  }

  std::vector<VReg> beginWithParameters(Label label, size_t count, std::vector<VReg> &values) {
    std::vector<VReg> parameters(count);
    std::ranges::generate(parameters, [&] { return program.fresh(); });
    program.begin(label, parameters, kColdWeight << random_() % 8);
    values.insert(values.end(), parameters.begin(), parameters.end());
    return parameters;
  }

  void addDiamond(std::vector<VReg> &values, unsigned depth) {
    const size_t count = random_() % 7;
    const Label join = program.function.addLabel();
    const Label other = program.branch(kColdWeight << random_() % 8);
    for (const bool isLast : {false, true}) {
      if (isLast) {
        program.begin(other);
      }
      std::vector<VReg> inside = values;
      fill(inside, depth);
      program.jump(join, choose(inside, count));
    }
    beginWithParameters(join, count, values);
  }

  void addLoop(std::vector<VReg> &values, unsigned depth) {
    const size_t count = random_() % 8;
    const Label header = program.function.addLabel();
    program.jump(header, choose(values, count));
    std::vector<VReg> next = beginWithParameters(header, count, values);
    fill(values, depth);
    const Label exit = program.branch();
    for (size_t index = 0; index < count; ++index) {
      std::swap(next[index], next[random_() % count]);
      next[index] = random_() % 4 == 0 ? pick(values) : next[index];
    }
    program.jump(header, next);
    program.begin(exit);
  }

  void fill(std::vector<VReg> &values, unsigned depth) {
    for (auto count = random_() % 6; count > 0; --count) {
      const auto kind = random_() % (depth > 0 ? 7 : 4);
      if (kind == 0) {
        values.push_back(program.compute(Divide, {program.fresh(), pick(values), pick(values)}));
      } else if (kind < 4) {
        values.push_back(
            program.compute(std::array{Add, Mix, Call}[kind - 1], {pick(values), pick(values)}));
      } else if (kind == 4) {
        addDiamond(values, depth - 1);
      } else {
        addLoop(values, depth - 1);
      }
    }
  }

  std::mt19937 random_;
};

TEST(Allocator, SatisfiesTheCheckerOnRandomPrograms) {
  for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    allocateChecked(RandomProgram(seed).program.finish());
  }
}

} // namespace
} // namespace lockstep::codegen::toy
