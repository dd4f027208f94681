#include "generators/abi/abi.h"
#include "generators/address/address.h"
#include "generators/affine/affine.h"
#include "generators/atomic/atomic.h"
#include "generators/builtins/builtins.h"
#include "generators/concurrent/concurrent.h"
#include "generators/count/count.h"
#include "generators/dense/dense.h"
#include "generators/float/float.h"
#include "generators/flow/flow.h"
#include "generators/fold/fold.h"
#include "generators/generator.h"
#include "generators/idiom/idiom.h"
#include "generators/kaleidoscope/kaleidoscope.h"
#include "generators/lanes/lanes.h"
#include "generators/loop/loop.h"
#include "generators/memory/memory_case.h"
#include "generators/overflow/overflow.h"
#include "generators/program/program.h"
#include "generators/runtime/runtime.h"
#include "generators/single/single.h"
#include "generators/vector/vector.h"

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

// Name, summary, version, weight, maker, and whether it races, is even, needs promises and is for
// the loop vectoriser.
constexpr auto kGenerators = std::to_array<Generator>({
    {"fold", "short integer expressions at every width", 5, 4, makeFoldCase},
    {"idiom", "patterns that optimisers match, mutated and composed", 5, 12, makeIdiomCase},
    {"single", "each op alone, at each kind of type", 3, 4, makeSingleCase, false, true},
    {"dense", "patterns and any two or three ops on the narrowest integers", 5, 6, makeDenseCase},
    {"overflow", "checked arithmetic and the uses of its flags", 5, 2, makeOverflowCase},
    {"float", "float arithmetic, comparisons and conversions", 5, 2, makeFloatCase},
    {"vector", "vectors, masks, shuffles and reductions", 5, 4, makeVectorCase},
    {"shuffle", "chains of shuffles at the types of registers", 2, 3, makeShuffleCase},
    {"atomic", "atomic operations in one thread", 5, 2, makeAtomicCase},
    {"address", "pointers as values: steps, choices, comparisons, distances and tables", 2, 3,
     makeAddressCase},
    {"program", "control flow, aliasing memory, calls and register pressure", 4, 3,
     makeProgramCase},
    {"loop", "loops over arrays: reductions, recurrences, strides, exits and nests", 6, 7,
     makeLoopCase, false, false, true, true},
    {"lanes", "rows of nearly equal scalar work on adjacent memory", 5, 4, makeLanesCase},
    {"memory", "overlapping stores, copies and fills; slots that split, escape and end", 5, 4,
     makeMemoryCase},
    {"flow", "small graphs of blocks that set flags and states, and branch on them", 5, 3,
     makeFlowCase},
    {"alias", "such graphs, whose statements access a few tiny objects", 1, 3, makeAliasCase, false,
     false, true},
    {"calls", "small functions that pass states and pointers to each other", 1, 2, makeCallsCase},
    {"count", "loops that only count, from and to anywhere, with guards and several exits", 1, 3,
     makeCountCase, false, false, true},
    {"runtime", "guards, pinned registers, dynamic stack, indirect and tail calls", 5, 1,
     makeRuntimeCase},
    {"abi", "calls with many and mixed arguments, also across engines", 4, 1, makeAbiCase},
    {"kaleidoscope", "programs of the tutorial language, checked at source level", 4, 1,
     makeKaleidoscopeCase},
    {"concurrent", "threads that race on atomics", 5, 1, makeConcurrentCase, true},
    {"affine", "Polly's expressions and loop nests, checked in exact arithmetic", 5, 1,
     makeAffineCase},
    {"builtins", "Clang's portable builtins, checked against their definitions", 4, 1,
     makeBuiltinsCase},
});

} // namespace

std::span<const Generator> allGenerators() { return kGenerators; }

const Generator *findGenerator(std::string_view name) {
  const auto *found = std::ranges::find(kGenerators, name, &Generator::name);
  return found == kGenerators.end() ? nullptr : found;
}

} // namespace lockstep::generators
