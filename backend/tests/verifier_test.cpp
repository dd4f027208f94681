#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"

#include <lockstep/module.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace lockstep {
namespace {

using testing::HasSubstr;

std::string complaint(const std::string &body) {
  const Result<Module> module = parseModule("define i8 @f(i8 %x) {\n" + body + "\n}");
  return module ? "" : module.error().message;
}

TEST(Verifier, RefusesBrokenControlFlowAndDominance) {
  const std::string fork = "e: br.if i1 1, label %a, label %b\n";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"%a = abs i8 %b\n%b = abs i8 %x\nret i8 %a", "uses %b, which is not computed on every path"},
      {"%a = abs i8 %a\nret i8 %a", "uses %a"},
      {fork + "a: %y = abs i8 %x\nbr label %b\nb: ret i8 %y", "uses %y"},
      {fork + "a: br label %b\nb: %p = phi i8 [1, %a]\nret i8 %p", "has no value for %e"},
      {fork + "a: ret i8 0\nb: %p = phi i8 [1, %e], [2, %a]\nret i8 %p", "does not branch to it"},
      {fork + "a: %y = abs i8 %x\nbr label %b\nb: %p = phi i8 [%y, %e], [%y, %a]\nret i8 %p",
       "on every path to %e"},
      {"e: br label %a\na: abs i8 %x\n%p = phi i8 [1, %e]\nret i8 %p", "phis must come first"},
      {"e: br label %a\na: slot 1\nret i8 0", "entry block"},
      {"e: br label %e", "cannot go to the entry block"},
      {"ret i8 0\nret i8 1", "must be the last instruction"},
      {"call void @f()\nret i8 0", "does not match the signature of @f"},
      {"ret i16 0", "what the function's signature says"},
      {"%y = call musttail i8 @f(i8 1)\nret i8 %x", "followed by a ret of its results"},
      {"switch i8 %x, label %a [1, label %a], [1, label %a]\na: ret i8 0", "two cases for 1"},
      {"%p = slot 8\nalloca.free ptr %p\nret i8 0", "the result of an alloca"},
      {"%p = slot 24\nva.start ptr %p\nret i8 0", "not variadic"},
      {"pinned.store i64 1, register 0\nret i8 0", "the module pins 0"},
      {"load.atomic i32, ptr null seq_cst, align 2\nret i8 0", "must be aligned to 4"},
      {"atomicrmw fadd ptr null, i32 1 seq_cst\nret i8 0", "a float for this operation"},
      {"shufflevector <1 x i8> <1>, <2>, <2>\nret i8 0", "picks lane 2 of 2"},
  };
  for (const auto &[body, cause] : rows) {
    EXPECT_THAT(complaint(body), HasSubstr(cause)) << body;
  }
}

TEST(Verifier, AcceptsBlocksInAnyOrderAndUnreachableOnes) {
  EXPECT_EQ(complaint("br label %a\nb: ret i8 %y\ndead: ret i8 %y\na: %y = abs i8 %x\nbr label %b"),
            "");
}

TEST(Verifier, RefusesBrokenSymbols) {
  Module repeated;
  repeated.addFunction("f", {});
  repeated.addGlobal({.name = "f"});
  EXPECT_THAT(verify(repeated).error().message, HasSubstr("@f is defined twice"));

  Module outside;
  outside.addGlobal({.name = "g", .bytes = {0, 0}, .relocations = {{0, {.global = GlobalId{0}}}}});
  EXPECT_THAT(verify(outside).error().message, HasSubstr("within the global"));

  Module intrinsic;
  intrinsic.addFunction("llvm.trap", {});
  EXPECT_THAT(verify(intrinsic).error().message, HasSubstr("cannot be named"));
}

bool reachesWithout(const ir::Body &body, Block goal, Block removed) {
  std::vector<bool> seen(body.blockCount());
  std::vector<Block> pending{body.entry()};
  while (!pending.empty()) {
    const Block block = pending.back();
    pending.pop_back();
    if (block != removed && !seen[block.index]) {
      seen[block.index] = true;
      pending.insert(pending.end(), body.successors(block).begin(), body.successors(block).end());
    }
  }
  return seen[goal.index];
}

ir::Body randomGraph(std::mt19937 &random) {
  ir::Body body;
  const uint32_t count = 2 + random() % 12;
  for (uint32_t index = 0; index < count; ++index) {
    std::vector<Block> targets(1 + random() % 3);
    for (Block &target : targets) {
      target.index = 1 + random() % (count - 1);
    }
    body.append(body.createBlock(), body.create(Op::IndirectBr, {}, {}, {}, targets));
  }
  return body;
}

TEST(Dominators, MatchTheDefinitionOnSeededGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const ir::Body body = randomGraph(random);
    const ir::Cfg cfg(body);
    const ir::Dominators dominators(body, cfg);
    for (const Block below : body.layout()) {
      ASSERT_EQ(cfg.isReachable(below), reachesWithout(body, below, Block{}));
      for (const Block above : body.layout()) {
        const bool expected = cfg.isReachable(below) && !reachesWithout(body, below, above);
        ASSERT_EQ(dominators.dominates(above, below), expected) << "round " << round;
      }
    }
  }
}

} // namespace
} // namespace lockstep
