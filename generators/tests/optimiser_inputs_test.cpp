#include "backend/ir/body.h"
#include "generators/edit/walk.h"
#include "generators/generator.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/reference/reference.h"
#include "oracle/tests/support/scratch_folder.h"

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <tuple>

namespace lockstep::generators {
namespace {

unsigned countWithRemark(const char *generator, uint64_t cases, const std::string &pass,
                         const std::string &remark) {
  const oracle::ScratchFolder folder;
  unsigned count = 0;
  for (uint64_t index = 0; index < cases; ++index) {
    const Module module = generate(*findGenerator(generator), 1, index).subject.module;
    folder.write("case.ll", oracle::toLlvmText(module));
    EXPECT_EQ(folder.run("opt-22 -O2 -mcpu=x86-64 -disable-output case.ll -pass-remarks=" + pass),
              0);
    count += folder.output().contains(remark);
  }
  return count;
}

TEST(OptimiserInputs, LoopsAreVectorised) {
  EXPECT_GE(countWithRemark("loop", 12, "loop-vectorize", "vectorized loop"), 4);
}

TEST(OptimiserInputs, RowsAreVectorised) {
  EXPECT_GE(countWithRemark("lanes", 12, "slp-vectorizer", "ectorized"), 4);
}

TEST(OptimiserInputs, CountingLoopsAreUnderstoodWellEnoughToDelete) {
  EXPECT_GE(countWithRemark("count", 12, "loop-delete", "Loop deleted"), 4);
}

TEST(OptimiserInputs, LoadsFromCellsAreForwarded) {
  EXPECT_GE(countWithRemark("alias", 12, "gvn", "eliminated"), 4);
}

TEST(OptimiserInputs, SomeFunctionsOfAFamilyCallThemselves) {
  unsigned recursions = 0;
  for (uint64_t index = 0; index < 10; ++index) {
    const Module module = generate(*findGenerator("calls"), 1, index).subject.module;
    for (const FunctionId function : ir::functionsOf(module)) {
      const ir::Body &body = module.body(function);
      for (Value value{0}; value.index < body.valueCount(); ++value.index) {
        recursions +=
            body.op(value) == Op::FunctionAddress && body.immediate(value) == function.index;
      }
    }
  }
  EXPECT_GE(recursions, 5);
}

TEST(OptimiserInputs, LoopsMakeFewTripsAndManyAndPassEachPowerOfTwo) {
  std::set<uint32_t> trips;
  for (uint64_t index = 0; index < 40; ++index) {
    const oracle::Case subject = generate(*findGenerator("loop"), 1, index).subject;
    oracle::Reference reference(subject.module);
    for (const oracle::Call &call : subject.calls) {
      std::map<Site, uint32_t> runs;
      std::ignore =
          reference.run(call, [&](FunctionId function, Value value, const oracle::Known &) {
            if (subject.module.body(function).op(value) == Op::Phi) {
              ++runs[{function, value}];
            }
          });
      for (const auto &[site, count] : runs) {
        trips.insert(count);
      }
    }
  }
  for (const uint32_t count : {1U, 2U, 15U, 16U, 17U, 63U, 64U, 65U, 127U, 128U, 129U}) {
    EXPECT_TRUE(trips.contains(count)) << count;
  }
}

TEST(OptimiserInputs, SomeBlocksOfAFlowAreLoopsByThemselves) {
  unsigned selfLoops = 0;
  for (uint64_t index = 0; index < 20; ++index) {
    const Module module = generate(*findGenerator("flow"), 1, index).subject.module;
    for (const FunctionId function : ir::functionsOf(module)) {
      const ir::Body &body = module.body(function);
      for (const Block block : body.layout()) {
        selfLoops += std::ranges::count(body.successors(block), block);
      }
    }
  }
  EXPECT_GE(selfLoops, 5);
}

TEST(OptimiserInputs, DefinedCallsComputePoisonThatTheyDoNotUse) {
  for (const char *name : {"fold", "vector"}) {
    unsigned sheltered = 0;
    for (uint64_t index = 0; index < 30; ++index) {
      Random random(1, index);
      const Candidate candidate = findGenerator(name)->make(random, {});
      oracle::Reference reference(candidate.subject.module);
      bool seen = false;
      // On an anchor, all that a function exports is defined.
      for (const uint32_t anchor : candidate.anchors) {
        EXPECT_TRUE(reference.run(candidate.subject.calls[anchor],
                                  [&](FunctionId, Value, const oracle::Known &known) {
                                    seen = seen || known.hasPoison();
                                  }));
      }
      sheltered += seen;
    }
    EXPECT_GE(sheltered, 3) << name;
  }
}

} // namespace
} // namespace lockstep::generators
