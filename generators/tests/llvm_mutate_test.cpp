#include "generators/llvm_mutate/mutate_function.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/system/spelled.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/IR/PatternMatch.h>

namespace lockstep::generators {
namespace {

using testing::Contains;
using testing::ContainsRegex;

constexpr std::string_view kSeeds = R"(
declare void @use(i32)
declare i32 @personality(...)

define i32 @sums(i32 %x) {
  %a = add nsw i32 %x, 5
  %b = add nsw i32 %a, 7
  ret i32 %b
}
define i32 @scaled(i32 %x, i32 %y) {
  %m = mul nuw i32 %x, 12
  %a = add nuw i32 %m, %y
  %r = urem i32 %a, 12
  ret i32 %r
}
define i1 @floats(float %x) {
  %q = fdiv float %x, 4.0
  %w = fpext float %q to double
  %c = fcmp olt double %w, 0.0
  ret i1 %c
}
define i16 @donor(i16 %x, i16 %y) {
  %pair = call { i16, i1 } @llvm.umul.with.overflow.i16(i16 %x, i16 %y)
  %low = extractvalue { i16, i1 } %pair, 0
  ret i16 %low
}
define <2 x i8> @lanes(<2 x i8> %x) {
  %s = shufflevector <2 x i8> %x, <2 x i8> <i8 1, i8 2>, <2 x i32> <i32 1, i32 2>
  %z = call <2 x i8> @llvm.ctlz.v2i8(<2 x i8> %s, i1 false)
  ret <2 x i8> %z
}
define i32 @loop(ptr %p, i32 %n) personality ptr @personality {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  %v = load i32, ptr %at
  %old = atomicrmw add ptr %p, i32 %v monotonic
  invoke void @use(i32 %old) to label %latch unwind label %pad
latch:
  %next = add i32 %i, 1
  switch i32 %next, label %head [ i32 9, label %done ]
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
done:
  ret i32 %v
}
)";

class LlvmMutation : public testing::Test {
protected:
  llvm::Function &seed(llvm::StringRef name) const { return *read_.module->getFunction(name); }

  std::vector<llvm::Function *> mutantsOf(llvm::StringRef name, unsigned count) {
    std::vector<llvm::Function *> mutants;
    while (mutants.size() < count) {
      mutants.push_back(addMutant(seed(name), seed("donor"), random_));
    }
    return mutants;
  }

  std::vector<std::string> textsOf(llvm::StringRef name, unsigned count) {
    std::vector<std::string> texts;
    for (llvm::Function *mutant : mutantsOf(name, count)) {
      texts.push_back(oracle::spelled(*mutant));
      mutant->eraseFromParent();
    }
    return texts;
  }

  oracle::ReadModule read_ = oracle::readLlvm(kSeeds).value();
  Random random_{1};
};

TEST_F(LlvmMutation, GivesModulesThatReadBackOverGenerations) {
  for (const char *name : {"sums", "scaled", "floats", "donor", "lanes", "loop"}) {
    const std::string before = oracle::spelled(seed(name));
    for (llvm::Function *mutant : mutantsOf(name, 30)) {
      for (int generation = 0; generation < 6; ++generation) {
        ASSERT_NE(mutant, nullptr);
        mutant = addMutant(*mutant, seed(random_.pick({"floats", "lanes", "loop"})), random_);
      }
    }
    EXPECT_EQ(oracle::spelled(seed(name)), before);
  }
  const auto again = oracle::readLlvm(oracle::spelled(*read_.module), oracle::Lines::Unknown);
  EXPECT_TRUE(again) << again.error().message;
}

TEST_F(LlvmMutation, VariesEachThingThatAFoldMayForgetToCheck) {
  const std::vector<std::string> integers = textsOf("sums", 4000);
  for (const char *wanted :
       {"%a = add i32", "add nuw nsw", "add nsw i[3-7] ", "add nsw <2 x i32>", "i32 poison",
        "add nsw i32 5, %x", "call void @use", "range\\(i32", "noundef", "llvm.assume", " = sub ",
        "select", "trunc", "umul.with.overflow.i32", "add nsw i32 %x, %arg"}) {
    EXPECT_THAT(integers, Contains(ContainsRegex(wanted))) << wanted;
  }
  const std::vector<std::string> floats = textsOf("floats", 500);
  for (const char *wanted : {"fdiv nsz float", "fdiv half", "fcmp uge", "nofpclass", "fmul"}) {
    EXPECT_THAT(floats, Contains(ContainsRegex(wanted))) << wanted;
  }
  const std::vector<std::string> memory = textsOf("loop", 700);
  for (const char *wanted : {"nonnull", "!range", "volatile", "getelementptr i32", "!llvm.loop"}) {
    EXPECT_THAT(memory, Contains(ContainsRegex(wanted))) << wanted;
  }
}

TEST_F(LlvmMutation, DrawsRelatedConstantsTogether) {
  using namespace llvm::PatternMatch;
  const llvm::APInt *first = nullptr;
  const llvm::APInt *second = nullptr;
  const auto countIf = [&](llvm::StringRef name, auto pattern, auto holds) {
    return llvm::count_if(mutantsOf(name, 2000), [&](llvm::Function *mutant) {
      return match(mutant->back().getTerminator()->getOperand(0), pattern) && holds();
    });
  };
  EXPECT_GE(countIf("sums", m_NSWAdd(m_NSWAdd(m_Value(), m_APInt(first)), m_APInt(second)),
                    [&] { return first->sadd_sat(*second) != *first + *second; }),
            15);
  EXPECT_GE(countIf("scaled",
                    m_URem(m_Add(m_Mul(m_Value(), m_APInt(first)), m_Value()), m_APInt(second)),
                    [&] { return *first == *second && *first != 12; }),
            40);
}

} // namespace
} // namespace lockstep::generators
