#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/float_bits.h"
#include "backend/tests/support/op_samples.h"
#include "oracle/case/case_file.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/formats/llvm_text.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>

#include <random>
#include <set>
#include <vector>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

// Between them, these reach every runtime helper for i128, half and libm.
const std::vector<Type> kTypes = {
    kI32, kI128, kF16, kF32, kF64, Type::vector(kI16, 8), Type::vector(kF32, 4)};

std::vector<Bits> boundaryValues(Type type) {
  const Bits sign = ir::signBit(type.bits());
  if (!type.isFloat()) {
    // The last ones round differently if they are rounded twice on the way to a float.
    return {0,
            1,
            2,
            3,
            7,
            sign,
            sign - 1,
            ~Bits{0},
            (sign >> 1U) + (sign >> 25U) + 1,
            (sign >> 1U) + (sign >> 54U) + 1,
            65519};
  }
  std::vector<Bits> values = {1, sign, ir::infinityBits(type), ir::infinityBits(type) - 1,
                              ir::quietNanBits(type)};
  for (const double value :
       {0.0, 0.5, -1.5, 2.5, 1 + 0x1p-11 + 0x1p-40, 0x1p100, -0x1p70, 60000.0}) {
    values.push_back(ir::fromDouble(type, value));
  }
  return values;
}

void addCalls(Case &subject, FunctionId function, std::mt19937 &random) {
  for (size_t round = 0; round < 26; ++round) {
    Call call{.function = function};
    for (const Param &param : subject.module.signature(function).params) {
      const std::vector<Bits> values = boundaryValues(param.type.element());
      Datum datum{param.type};
      for (unsigned lane = 0; lane < param.type.lanes(); ++lane) {
        const size_t choice = call.arguments.empty() ? round + lane : random();
        datum.lanes.push_back(values[choice % values.size()] & ir::lowMask(param.type.bits()));
      }
      call.arguments.push_back(datum);
    }
    subject.calls.push_back(call);
  }
}

/// A function for each computation on `type`, with the calls that are defined.
Case computationsOn(Type type) {
  Case subject;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (const samples::OpSample &sample : samples::opSamples(type)) {
    const bool wanted = !ir::isCast(sample.op) || std::ranges::count(kTypes, sample.result) != 0;
    if (wanted && sample.op != Op::Shuffle) {
      addCalls(subject, samples::addOpFunction(subject.module, sample, {}), random);
    }
  }
  answerDefinedCalls(subject);
  return subject;
}

Case effects() { return caseOf(contentsOf("oracle/tests/llvm/data/effects.lir")); }

Case throughLlvmText(const Case &subject) {
  const std::string text = formatLlvm(subject);
  Result<Case> imported = importCase(parseLlvmCase(text).value());
  if (!imported) {
    throw std::runtime_error(imported.error().message);
  }
  return *std::move(imported);
}

TEST(LlvmTranslation, TheseTestsRunEveryOp) {
  std::set<Op> seen;
  const auto collect = [&](const Case &subject) {
    Reference reference(subject.module);
    const Observer observer = [&](FunctionId function, Value value, const Known &) {
      seen.insert(subject.module.body(function).op(value));
    };
    for (const Call &call : subject.calls) {
      EXPECT_TRUE(reference.run(call, observer));
    }
  };
  collect(effects());
  for (const Type type : kTypes) {
    collect(computationsOn(type));
  }
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (info.isInstruction() && info.op != Op::Unreachable) {
      EXPECT_TRUE(seen.contains(info.op)) << info.name;
    }
  }
}

TEST(LlvmTranslation, ComputationsAgreeWithTheReference) {
  for (const Type type : kTypes) {
    EXPECT_EQ(complaintsOf(verdictOf(computationsOn(type), {"llvm:O0"})), "") << toString(type);
  }
}

TEST(LlvmTranslation, EffectsAgreeWithTheReference) {
  EXPECT_EQ(complaintsOf(verdictOf(
                effects(), {"llvm:O0,folder=none", "llvm:O2", "llvm:O1,noopt,folder=simplify"})),
            "");
}

TEST(LlvmTranslation, WideAtomicsWorkWithoutCmpxchg16b) {
  std::string text = "@cell = global i128 -5, align 16\n";
  for (const RmwOp rmw : ir::rmwOps()) {
    if (!ir::isFloatRmw(rmw)) {
      text += fmt::format(R"(; run: @{0}(0x10000000000000007)
define i128 @{0}(i128 %x) {{
entry:
  %old = atomicrmw {0} ptr @cell, i128 %x seq_cst
  %new = load.atomic i128, ptr @cell seq_cst
  store.atomic i128 %old, ptr @cell seq_cst
  ret i128 %new
}}
)",
                          ir::nameOf(rmw));
    }
  }
  EXPECT_EQ(complaintsOf(verdictOf(caseOf(text), {"llvm:O0"})), "");
}

TEST(LlvmTranslation, SimplifyingFolderAssumesNothingOfAnUnfilledPhi) {
  const Case subject = caseOf(R"(; run: @f(0) == true
define i1 @f(i32 %x) {
entry:
  br label %next
next:
  %same = phi i32 [%x, %entry]
  %zero = icmp eq i32 %same, 0
  ret i1 %zero
})");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm:O0,folder=simplify"})), "");
}

TEST(LlvmText, ComputationsComeBackAsTheyWere) {
  for (const Type type : kTypes) {
    const Case subject = computationsOn(type);
    const Case back = throughLlvmText(subject);
    EXPECT_EQ(back.calls.size(), subject.calls.size());
    for (const FunctionId id : ir::functionsOf(subject.module)) {
      const ir::Body &before = subject.module.body(id);
      const ir::Body &after = back.module.body(id);
      const Op op = before.op(before.first(before.entry()));
      const Signature &signature = subject.module.signature(id);
      const bool vanishes =
          op == Op::Copy || (op == Op::Bitcast && signature.params == signature.results);
      if (!vanishes && op != Op::Splat) {
        EXPECT_EQ(after.op(after.first(after.entry())), op) << ir::nameOf(op);
        EXPECT_EQ(after.details(after.first(after.entry())),
                  before.details(before.first(before.entry())));
      }
    }
  }
}

TEST(LlvmText, EffectsComeBackWithTheirStatedOutcomes) {
  const Case back = throughLlvmText(effects());
  EXPECT_EQ(back.calls.size(), effects().calls.size());
  EXPECT_EQ(complaintsOf(verdictOf(back, {"llvm:O0"})), "");
}

TEST(LlvmText, KeepsFlagsAttributesLinkageAndOrder) {
  const Case subject = caseOf(R"(; run: @f(1, 2)
@hidden = internal constant i16 3, align 32
@far = dso_preemptable global [2 x f32] [1.0, -0.0], align 4
@linked = private global { ptr @far+4, i8 1 }, align 8

define signext i8 @f(i8 zeroext %x, i64 %y) noinline {
entry:
  %constant = add nuw nsw i8 1, 2
  br label %first
second:
  %same = icmp samesign ult i8 %bits, %x
  %zeros = ctlz nonzero i8 %bits
  %size = abs nsw i8 %zeros
  %wide = zext nneg i8 %size to i32
  %float = uitofp nneg i32 %wide to f32
  %place = ptradd inbounds nuw ptr @far, i64 1, scale 4
  store volatile f32 %float, ptr %place, align 2
  ret i8 %constant
first:
  %narrow = trunc nuw i64 %y to i8
  %half = lshr exact i8 %narrow, 1
  %bits = or disjoint i8 4, %half
  br label %second
})");
  std::string kept = formatCase(subject);
  if constexpr (constexpr std::string_view kSinceLlvm20 = "samesign "; LLVM_VERSION_MAJOR < 20) {
    kept.erase(kept.find(kSinceLlvm20), kSinceLlvm20.size());
  }
  EXPECT_EQ(formatCase(throughLlvmText(subject)), kept);
  const std::string text = formatLlvm(subject);
  EXPECT_THAT(text, HasSubstr("define dso_local signext i8 @f(i8 zeroext %x, i64 %y)"));
  EXPECT_THAT(text, HasSubstr("%constant = add nuw nsw i8 1, 2"));
  EXPECT_THAT(text, HasSubstr("@far = global [2 x float]"));
}

TEST(LlvmText, IsAcceptedByOpt) {
  const ScratchFolder folder;
  folder.write("effects.ll", formatLlvm(effects()));
  EXPECT_EQ(folder.run("opt-22 -passes=verify -disable-output effects.ll"), 0) << folder.output();
}

} // namespace
} // namespace lockstep::oracle
