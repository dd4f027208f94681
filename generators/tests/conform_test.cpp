#include "generators/conform/sweep.h"
#include "generators/edit/walk.h"
#include "oracle/judge/check.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace lockstep::generators {
namespace {

Cell cellNamed(Op op, Type type, std::string_view form) {
  const std::vector<Cell> cells = cellsFor(op, type);
  return cells.at(std::ranges::find(cells, form, &Cell::form) - cells.begin());
}

bool holds(const Module &module, Op op) {
  return std::ranges::any_of(instructionsOf(module), [&](Site site) {
    return module.body(site.function).op(site.value) == op;
  });
}

void expectSound(const Cell &cell) {
  oracle::Case subject = cell.make();
  const Result<void> valid = verify(subject.module);
  ASSERT_TRUE(valid) << cell.name() << ": " << valid.error().message;
  EXPECT_TRUE(holds(subject.module, cell.op)) << cell.name();
  oracle::Reference reference(subject.module);
  const auto isDefined = [&](const oracle::Call &call) { return reference.run(call).has_value(); };
  EXPECT_TRUE(std::ranges::any_of(subject.calls, isDefined)) << cell.name();
}

TEST(Sweep, LeavesNoOpOut) {
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (!info.isInstruction()) {
      continue;
    }
    EXPECT_THAT(sweptOps(), testing::Contains(info.op));
    size_t types = 0;
    for (const Type type : sweptTypes()) {
      const std::vector<Cell> cells = cellsFor(info.op, type);
      std::set<std::string> forms;
      for (const Cell &cell : cells) {
        EXPECT_TRUE(forms.insert(cell.form).second) << cell.name();
      }
      if (!cells.empty() && !cells.front().isLarge) {
        expectSound(cells.front());
        ++types;
      }
    }
    EXPECT_GT(types, 0) << info.name;
  }
}

TEST(Sweep, HasOnlySoundCellsEvenForOtherTypes) {
  for (const Type type : {kI32, kPtr, kF16, Type::integer(100), Type::vector(kI16, 5)}) {
    for (const Op op : sweptOps()) {
      std::ranges::for_each(cellsFor(op, type), expectSound);
    }
  }
}

TEST(Sweep, MakesEvenCellsThatAreNeverDefined) {
  oracle::Case subject = cellNamed(Op::SDiv, kI1, "xs").make();
  EXPECT_TRUE(verify(subject.module));
  oracle::answerDefinedCalls(subject);
  EXPECT_THAT(subject.calls, testing::IsEmpty());
}

TEST(Sweep, TriesEveryInputOfEightBits) {
  const Cell pairs = cellNamed(Op::Mul, kI8, "xx");
  std::set<std::pair<Bits, Bits>> seen;
  for (const oracle::Call &call : pairs.make().calls) {
    seen.emplace(call.arguments[0].lanes[0], call.arguments[1].lanes[0]);
  }
  EXPECT_EQ(seen.size(), 256 * 256);
  EXPECT_TRUE(pairs.isLarge);
  EXPECT_EQ(cellNamed(Op::Mul, kI8, "xc").make().calls.size(), 256);
}

TEST(Sweep, LosesNoVectorCallToOneUndefinedLane) {
  const oracle::Case subject = cellNamed(Op::SDiv, Type::vector(kI32, 4), "xx").make();
  EXPECT_GT(subject.calls.size(), 50);
  EXPECT_TRUE(oracle::answer(subject));
}

TEST(Sweep, VariesAtomicsByOrderingAndUse) {
  std::vector<std::string> forms;
  for (const Cell &cell : cellsFor(Op::AtomicRmw, kI16)) {
    forms.push_back(cell.form);
  }
  EXPECT_THAT(forms, testing::IsSupersetOf({"nand.monotonic.x.unused", "umax.acq_rel.x.tested",
                                            "xchg.seq_cst.c.returned"}));
}

TEST(Sweep, CombinesCellsWithoutChangingTheirResults) {
  const std::vector<Cell> cells = {cellNamed(Op::Add, kI32, "xc"), cellNamed(Op::Call, kF64, "x"),
                                   cellNamed(Op::Guard, kI8, "x"), cellNamed(Op::Call, kI8, "x"),
                                   cellNamed(Op::ExitCall, kI8, "x")};
  const Batch batch = combine(cells);
  ASSERT_TRUE(verify(batch.subject.module));
  const oracle::Answers together = oracle::answer(batch.subject).value();
  size_t position = 0;
  for (size_t index = 0; index < cells.size(); ++index) {
    const oracle::Answers alone = oracle::answer(cells[index].make()).value();
    for (const oracle::Expectation &expected : alone.expectations) {
      EXPECT_EQ(batch.subject.calls.at(position).function, batch.functions[index]);
      EXPECT_EQ(together.expectations[position].results, expected.results);
      EXPECT_EQ(together.expectations[position].exits, expected.exits);
      ++position;
    }
  }
  EXPECT_EQ(position, batch.subject.calls.size());
}

} // namespace
} // namespace lockstep::generators
