#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/legalize/selected.h"
#include "backend/ir/verifier.h"
#include "backend/tests/support/op_samples.h"
#include "backend/x64/sysv/system_v.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace lockstep::codegen {
namespace {

using ::testing::ElementsAre;

/// Selects only what every target must.
struct BareTarget final : Legality {
  BareTarget() : Legality(x64::SystemV::get()) {}
  bool selects(const ir::Body & /*body*/, Value /*instruction*/) const override { return false; }
};

/// Selects every computation on legal types too.
struct RichTarget final : Legality {
  RichTarget() : Legality(x64::SystemV::get()) {}
  bool selects(const ir::Body &body, Value instruction) const override {
    return ir::info(body.op(instruction)).isComputation();
  }
};

void expectSelectable(const Module &module, const Legality &target) {
  for (const FunctionId function : ir::functionsOf(module)) {
    const std::string &name = module.function(function).name;
    ASSERT_TRUE(ir::verifySignature(module.signature(function))) << name;
    if (!module.isDefined(function)) {
      EXPECT_EQ(runtimeFunction(name) != nullptr, name.starts_with("lockstep.")) << name;
      continue;
    }
    const Result<void> verdict = ir::verifyBody(module, function, ir::LoweredOps::Allow);
    ASSERT_TRUE(verdict) << verdict.error().message;
    const ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      for (const Value instruction : body.instructions(block)) {
        ASSERT_TRUE(legalizer::isSelected(body, instruction, target))
            << ir::nameOf(body.op(instruction)) << " is left in " << name;
      }
    }
  }
}

Module legalized(std::string_view text, const Legality &target = BareTarget{}) {
  Result<Module> module = parseModule(text);
  if (!module) {
    ADD_FAILURE() << module.error().message << '\n' << text;
    return {};
  }
  legalize(*module, target);
  expectSelectable(*module, target);
  return std::move(*module);
}

/// The ops of `@f`, as they are laid out.
std::vector<std::string_view> opsOf(const Module &module) {
  std::vector<std::string_view> ops;
  const ir::Body &body = module.body(module.findFunction("f"));
  for (const Block block : body.layout()) {
    for (const Value instruction : body.instructions(block)) {
      ops.push_back(ir::nameOf(body.op(instruction)));
    }
  }
  return ops;
}

/// Which legal parameters `@f` returns, given a signature and the name of what it returns.
std::vector<uint32_t> placesOf(std::string_view params, std::string_view type) {
  const Module module =
      legalized(fmt::format("define {0} @f({1}) {{\nentry:\n ret {0} %x\n}}", type, params));
  const ir::Body &body = module.body(module.findFunction("f"));
  std::vector<uint32_t> places;
  for (const Value result : body.operands(body.terminator(body.entry()))) {
    EXPECT_EQ(body.op(result), Op::Argument);
    places.push_back(body.immediate(result));
  }
  return places;
}

TEST(Legalize, LeavesOnlySelectableCodeOfEveryComputation) {
  for (const Type type : samples::awkwardTypes()) {
    SCOPED_TRACE(toString(type));
    Module bare;
    for (const samples::OpSample &sample : samples::opSamples(type)) {
      std::vector<std::vector<Bits>> constants(sample.operands.size());
      if (sample.op == Op::Shuffle) {
        constants.back().assign(sample.operands.back().lanes(), type.lanes());
      }
      samples::addOpFunction(bare, sample, constants);
    }
    Module rich = bare;
    legalize(bare, BareTarget{});
    expectSelectable(bare, BareTarget{});
    legalize(rich, RichTarget{});
    expectSelectable(rich, RichTarget{});
  }
}

TEST(Legalize, CarriesEveryTypeThroughMemoryPhisCallsAndGuards) {
  constexpr std::string_view kText = R"(
    define {0} @f({0} %x, ptr %p, i1 %c) {{
    entry:
      guard i1 %c, ptr %p, {0} %x, exit 1
      %late = slot 64, align 16
      br label %loop
    loop:
      %v = phi {0} [undef, %entry], [%called, %loop]
      store {0} %v, ptr %late, align 1
      %loaded = load {0}, ptr %p, align 1
      %called = call {0} @f({0} %loaded, ptr %p, i1 %c)
      guard.not i1 %c, ptr %p, exit 2
      br.if i1 %c, label %loop, label %done
    dead:
      br label %done
    done:
      %last = phi {0} [%called, %loop], [poison, %dead]
      %tail = call musttail {0} @f({0} %last, ptr %p, i1 %c)
      ret {0} %tail
    }})";
  for (const Type type : samples::awkwardTypes()) {
    SCOPED_TRACE(toString(type));
    legalized(fmt::format(kText, toString(type)));
  }
}

TEST(Legalize, AddsNothingToALegalFunction) {
  constexpr std::string_view kText = R"(
    define i32 @f(i32 %x, ptr %p) {
    entry:
      %y = load i32, ptr %p
      %sum, %carry = uadd.overflow i32 %x, %y
      %z = select i1 %carry, i32 %x, %sum
      ret i32 %z
    })";
  const Module before = parseModule(kText).value();
  const Module after = legalized(kText);
  EXPECT_EQ(toString(after), toString(before));
  EXPECT_EQ(after.body(FunctionId{0}).valueCount(), before.body(FunctionId{0}).valueCount());
}

TEST(Legalize, KeepsMasksInVectorRegisters) {
  const Module module = legalized(R"(
    define <8 x i32> @f(<8 x i32> %x, <8 x i32> %y) {
    entry:
      %less = icmp slt <8 x i32> %x, %y
      %more = xor <8 x i1> %less, splat(1)
      %picked = select <8 x i1> %more, <8 x i32> %x, %y
      ret <8 x i32> %picked
    })",
                                  RichTarget{});
  EXPECT_THAT(opsOf(module), ElementsAre("icmp", "icmp", "xor", "xor", "select", "select", "ret"));
}

TEST(Legalize, PutsTheExitOfAGuardLast) {
  const Module module = legalized(R"(
    define i64 @f(i1 %ok, ptr %handler, i64 %x) {
    entry:
      guard i1 %ok, ptr %handler, i64 %x, exit 1
      br label %next
    next:
      %y = add i64 %x, 1
      ret i64 %y
    })");
  EXPECT_THAT(opsOf(module),
              ElementsAre("slot", "br.if", "br", "add", "ret", "store", "call", "ret"));
}

TEST(Legalize, ShiftsAWideValueByAConstantWithoutChoosing) {
  const Module module = legalized(R"(
    define i128 @f(i128 %x) {
    entry:
      %y = shl i128 %x, 70
      ret i128 %y
    })");
  EXPECT_THAT(opsOf(module), ElementsAre("shl", "ret"));
}

// Places 0 to 5 are registers, and the rest are the stack's words. The expected ones are those of
// `llc -O2` from LLVM 22.
TEST(Legalize, PassesWideIntegersWhereLlvmDoes) {
  const std::string five = "i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, ";
  EXPECT_THAT(placesOf("i64 %a, i128 %x", "i128"), ElementsAre(1, 2));
  EXPECT_THAT(placesOf(five + "i128 %x", "i128"), ElementsAre(6, 7));
  EXPECT_THAT(placesOf(five + "i128 %w, i64 %x", "i64"), ElementsAre(5));
  EXPECT_THAT(placesOf(five + "i64 %g, i64 %h, i128 %x", "i128"), ElementsAre(8, 9));
  EXPECT_THAT(placesOf(five + "i100 %w, i64 %x", "i64"), ElementsAre(7));
  EXPECT_THAT(placesOf(five + "i64 %g, i64 %h, i100 %w, i64 %x", "i64"), ElementsAre(9));
}

TEST(Legalize, KnowsNoRuntimeFunctionButItsOwn) {
  EXPECT_NE(runtimeFunction("lockstep.memmove"), nullptr);
  EXPECT_EQ(runtimeFunction("memmove"), nullptr);
  EXPECT_EQ(runtimeFunction(""), nullptr);
}

} // namespace
} // namespace lockstep::codegen
