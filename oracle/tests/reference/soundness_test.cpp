// The reference's ways of computing, checked against each other and against the C library.

#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/evaluate.h"
#include "oracle/reference/values/fast_path.h"
#include "oracle/reference/values/lane.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace lockstep::oracle {
namespace {

using ir::lowMask;
using ir::Shape;

std::vector<Computation> variantsOf(Computation base) {
  std::vector<Computation> variants;
  const Flags allowed = ir::info(static_cast<Op>(base.op)).allowedFlags;
  for (Flags flags = 0; flags <= allowed; ++flags) {
    base.flags = flags;
    if ((flags & ~allowed) != 0) {
      continue;
    }
    if (base.op != Operation::ICmp) {
      variants.push_back(base);
      continue;
    }
    for (const Predicate predicate : ir::integerPredicates()) {
      base.predicate = predicate;
      variants.push_back(base);
    }
  }
  return variants;
}

/// Every integer op on operands of one width, with each set of flags and each predicate.
std::vector<Computation> integerComputations(unsigned width) {
  const Type type = Type::integer(width);
  std::vector<Computation> all;
  for (const ir::OpInfo &op : ir::kOpTable) {
    Computation base{.op = operationOf(op.op), .result = type, .operands = {type}};
    if (op.shape == Shape::IntBinary || op.shape == Shape::Overflow) {
      base.operands = {type, type};
    } else if (op.shape == Shape::IntTernary) {
      base.operands = {type, type, type};
    } else if (op.shape == Shape::IntCompare) {
      base = {.op = operationOf(op.op), .result = kI1, .operands = {type, type}};
    } else if (op.shape == Shape::IntWiden && width + 3 <= kMaxIntegerBits) {
      base.result = Type::integer(width + 3);
    } else if (op.shape == Shape::IntNarrow && width > 1) {
      base.result = Type::integer(width / 2);
    } else if (op.shape != Shape::IntUnary && (op.shape != Shape::ByteSwap || width % 16 != 0)) {
      continue;
    }
    const std::vector<Computation> variants = variantsOf(base);
    all.insert(all.end(), variants.begin(), variants.end());
  }
  return all;
}

std::string show(const Computation &computation, const LaneInputs &inputs) {
  std::string text =
      fmt::format("{} i{} flags {} predicate {}", ir::nameOf(static_cast<Op>(computation.op)),
                  computation.width(), computation.flags, static_cast<int>(computation.predicate));
  for (const Lane &lane : inputs) {
    text += fmt::format(" {:#x}/{:#x}/{}", lane.bits, lane.unspecified, lane.setBelow);
  }
  return text;
}

template <typename Word> std::vector<Word> boundaryValues(unsigned width) {
  const Word sign = Word{1} << (width - 1);
  std::vector<Word> values;
  for (const Word centre :
       {Word{0}, Word{3}, Word{width}, sign, sign / 2, Word{1} << (width / 2), ~Word{0} / 3}) {
    for (const Word value : {centre - 1, centre, centre + 1, -centre}) {
      values.push_back(word::wrap(value, width));
    }
  }
  return values;
}

template <typename Word> size_t checkWords(const Computation &computation) {
  if (!fitsWord<Word>(computation)) {
    return 0;
  }
  size_t answered = 0;
  const std::vector<Word> values = boundaryValues<Word>(computation.width());
  for (const Word a : values) {
    for (const Word b : values) {
      const Word c = values[answered % values.size()];
      const LaneResults both = isDivision(computation.op) && b == 0
                                   ? LaneResults{}
                                   : computeExactIntegers(computation, a, b, c);
      const Lane &expected = both.first;
      if (!computation.second().isVoid()) {
        EXPECT_TRUE(word::checked(computation, a, b) ==
                    std::pair(static_cast<Word>(expected.bits), both.second.bits != 0));
      } else if (const auto bits = computeWord(computation, a, b, c)) {
        EXPECT_TRUE(expected.isExact() && expected.bits == *bits)
            << show(computation, {exactLane(a), exactLane(b)});
        ++answered;
      }
    }
  }
  return answered;
}

TEST(ReferenceSoundness, HostArithmeticAgreesWithApInt) {
  size_t answered = 0;
  size_t answeredLong = 0;
  for (const unsigned width : {1, 2, 3, 8, 31, 32, 33, 61, 63, 64, 65, 100, 125, 128}) {
    for (const Computation &computation : integerComputations(width)) {
      answered += checkWords<uint64_t>(computation);
      answeredLong += checkWords<Bits>(computation);
    }
  }
  EXPECT_GT(answered, 100'000U);
  EXPECT_GT(answeredLong, answered);
}

bool allows(const Lane &known, const Lane &actual) {
  if (known.poison || actual.poison) {
    return known.poison;
  }
  return ((known.bits ^ actual.bits) & ~known.unspecified) == 0 &&
         (known.setBelow == 0 || (actual.bits & lowMask(known.setBelow)) != 0);
}

Lane randomLane(std::mt19937_64 &random, ValueType type) {
  if (type.isVoid()) {
    return {};
  }
  const Bits mask = lowMask(type.bits());
  Lane lane{.bits = random() & mask};
  const Bits sparse = random();
  lane.unspecified = random() % 3 == 0 ? 0 : sparse & random() & mask;
  const auto below = static_cast<uint8_t>(1 + random() % type.bits());
  if (random() % 2 == 0 && (lane.bits & lane.unspecified & lowMask(below)) != 0) {
    lane.setBelow = below;
  }
  return lane;
}

std::vector<Lane> choicesFor(const Lane &lane) {
  std::vector<Lane> choices;
  for (Bits bits = 0; bits <= possibleOnes(lane); ++bits) {
    if (allows(lane, exactLane(bits))) {
      choices.push_back(exactLane(bits));
    }
  }
  return choices;
}

std::optional<LaneResults> tryCompute(const Computation &computation, const LaneInputs &inputs) {
  LaneResults results;
  const bool hasSecond = !computation.second().isVoid();
  const auto done = compute(computation, {inputs.data(), &inputs[1], &inputs[2]}, &results.first,
                            hasSecond ? &results.second : nullptr);
  return done ? std::optional(results) : std::nullopt;
}

bool coversEveryChoice(const Computation &computation, const LaneInputs &inputs,
                       const LaneResults &known) {
  for (const Lane &a : choicesFor(inputs[0])) {
    for (const Lane &b : choicesFor(inputs[1])) {
      for (const Lane &c : choicesFor(inputs[2])) {
        const std::optional<LaneResults> actual = tryCompute(computation, {a, b, c});
        if (!actual || !allows(known.first, actual->first) ||
            !allows(known.second, actual->second)) {
          return false;
        }
      }
    }
  }
  return true;
}

TEST(ReferenceSoundness, WhatIsKnownHoldsForEveryChoiceOfUnspecifiedBits) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (const unsigned width : {1, 3, 4, 5}) {
    for (const Computation &computation : integerComputations(width)) {
      for (int round = 0; round < 400; ++round) {
        LaneInputs inputs;
        for (size_t index = 0; index < inputs.size(); ++index) {
          inputs[index] = randomLane(random, computation.operands[index]);
        }
        const std::optional<LaneResults> known = tryCompute(computation, inputs);
        ASSERT_TRUE(!known || coversEveryChoice(computation, inputs, *known))
            << show(computation, inputs);
      }
    }
  }
}

Known knownFloat(float value) {
  return {.type = kF32, .lanes = {exactLane(std::bit_cast<uint32_t>(value))}};
}

void expectFloat(Op op, std::initializer_list<Known> operands, float expected) {
  std::vector<const Known *> pointers;
  for (const Known &operand : operands) {
    pointers.push_back(&operand);
  }
  const Lane result = evaluate(op, {}, {kF32}, pointers)->first.lanes[0];
  EXPECT_TRUE(std::isnan(expected)
                  ? result.anyNan
                  : result.isExact() && result.bits == std::bit_cast<uint32_t>(expected))
      << fmt::format("{} of {:#x} and the rest gave {:#x}, not {}", ir::nameOf(op),
                     operands.begin()->lanes[0].bits, result.bits, expected);
}

TEST(ReferenceSoundness, FloatsAgreeWithTheProcessorAndTheCLibrary) {
  std::mt19937_64 random(2); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto draw = [&] {
    const auto bits = static_cast<uint32_t>(random());
    const uint32_t nearOne = (bits & 0x83f00003U) | 0x3e000000U;
    return std::bit_cast<float>(random() % 2 == 0 ? bits : nearOne);
  };
  for (int round = 0; round < 5000; ++round) {
    const float a = draw();
    const float b = draw();
    const float c = round % 2 == 0 ? draw() : -(a * b);
    const auto exponent = static_cast<int>(random() % 600) - 300;
    const Known x = knownFloat(a);
    const Known y = knownFloat(b);
    expectFloat(Op::FAdd, {x, y}, a + b);
    expectFloat(Op::FMul, {x, y}, a * b);
    expectFloat(Op::FDiv, {x, y}, a / b);
    expectFloat(Op::FRem, {x, y}, std::fmod(a, b));
    expectFloat(Op::Fma, {x, y, knownFloat(c)}, std::fma(a, b, c));
    expectFloat(Op::Sqrt, {x}, std::sqrt(a));
    expectFloat(Op::Floor, {x}, std::floor(a));
    expectFloat(Op::Ceil, {x}, std::ceil(a));
    expectFloat(Op::Round, {x}, std::round(a));
    expectFloat(Op::Rint, {x}, std::rint(a));
    expectFloat(Op::Ldexp, {x, {kI32, {exactLane(static_cast<uint32_t>(exponent))}}},
                std::ldexp(a, exponent));
    const uint64_t integer = random() >> (round % 64);
    expectFloat(Op::UIToFP, {{kI64, {exactLane(integer)}}}, static_cast<float>(integer));
  }
}

} // namespace
} // namespace lockstep::oracle
