#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/float_bits.h"
#include "backend/tests/support/op_samples.h"
#include "oracle/case/case_file.h"
#include "oracle/engines/registry.h"
#include "oracle/judge/check.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>

#include <array>
#include <cmath>
#include <random>
#include <string>
#include <vector>

// Every awkward type through our backend, with nothing folded away first.
namespace lockstep::oracle {
namespace {

constexpr unsigned kCallsPerFunction = 12;

/// The engine's raw output is the same everywhere, unlike the standard distributions.
class Inputs {
public:
  std::vector<Bits> lanes(Type type) {
    std::vector<Bits> lanes(type.lanes());
    for (Bits &lane : lanes) {
      lane = (type.isFloat() ? floating(type) : integer(type.bits())) & ir::lowMask(type.bits());
    }
    return lanes;
  }

  /// For counts, indices and shuffle masks.
  std::vector<Bits> lanesBelow(Type type, unsigned bound) {
    std::vector<Bits> lanes(type.lanes());
    for (Bits &lane : lanes) {
      lane = below(bound) & ir::lowMask(type.bits());
    }
    return lanes;
  }

  unsigned below(size_t bound) { return static_cast<unsigned>(random_() % bound); }

private:
  Bits wide() {
    const Bits high = random_();
    return high << 64 | random_();
  }

  Bits integer(unsigned width) {
    const Bits power = Bits{1} << below(width);
    const Bits sign = ir::signBit(width);
    const Bits noise = wide();
    const std::array<Bits, 10> choices{below(3), ~Bits{0},  sign,  sign - 1,      power,
                                       -power,   power - 1, noise, noise % power, ~(noise % power)};
    return choices[below(choices.size())];
  }

  Bits floating(Type type) {
    const Bits sign = below(2) == 0 ? 0 : ir::signBit(type.bits());
    const Bits power = ir::fromDouble(type, std::ldexp(1.0, 1 << below(8)) / (1 + below(2)));
    const Bits quarters = ir::fromDouble(type, below(40) / 4.0);
    const Bits infinity = ir::infinityBits(type);
    const Bits nearOne = ir::fromDouble(type, 0.25) + wide() % (Bits{8} << ir::mantissaBits(type));
    const std::array<Bits, 10> choices{below(2),
                                       infinity - below(2),
                                       ir::quietNanBits(type),
                                       power,
                                       power - 1,
                                       quarters,
                                       nearOne,
                                       nearOne ^ 1,
                                       ir::fromDouble(type, 0.5) - 1,
                                       wide() % infinity};
    return sign | choices[below(choices.size())];
  }

  std::mt19937_64 random_{1}; // NOLINT(bugprone-random-generator-seed): the sweep must repeat.
};

std::vector<Bits> operandFor(Inputs &inputs, const samples::OpSample &sample, size_t index) {
  const Type type = sample.operands[index];
  const Type first = sample.operands.front();
  if (index + 1 == sample.operands.size()) {
    switch (sample.op) {
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return inputs.lanesBelow(type, type.bits());
    case Op::ExtractElement:
    case Op::InsertElement:
      return inputs.lanesBelow(type, first.lanes());
    case Op::Shuffle:
      return inputs.lanesBelow(type, 2 * first.lanes());
    default:
      break;
    }
  }
  return inputs.lanes(type);
}

void addFunction(Case &subject, Inputs &inputs, const samples::OpSample &sample,
                 bool withConstant) {
  std::vector<std::vector<Bits>> constants(sample.operands.size());
  if (sample.op == Op::Shuffle) {
    constants.back() = operandFor(inputs, sample, 2);
  }
  if (withConstant) {
    const size_t index = inputs.below(constants.size());
    constants[index] = operandFor(inputs, sample, index);
  }
  const FunctionId function = samples::addOpFunction(subject.module, sample, constants);
  for (unsigned count = 0; count < kCallsPerFunction; ++count) {
    Call &call = subject.calls.emplace_back(Call{.function = function});
    for (size_t index = 0; index < constants.size(); ++index) {
      if (constants[index].empty()) {
        call.arguments.push_back({sample.operands[index], operandFor(inputs, sample, index)});
      }
    }
  }
}

void expectAgreement(const Case &subject, const Answers &answers, std::string_view spec) {
  const auto engine = EngineRegistry::builtIn().create(spec);
  ASSERT_TRUE(engine) << engine.error().message;
  const std::array engines{engine->get()};
  const EngineVerdict verdict = check(subject, answers, engines).engines.front();
  EXPECT_EQ(verdict.unsupported, std::nullopt);
  for (const Disagreement &wrong : verdict.disagreements) {
    const std::string call =
        wrong.call ? formatCall(subject.module, subject.calls[*wrong.call]) : "";
    ADD_FAILURE() << spec << ' ' << call << ": expected " << wrong.expected << ", got "
                  << wrong.got;
  }
}

TEST(LegalizeSweep, EveryComputationAgreesWithTheReference) {
  Inputs inputs;
  for (const Type type : samples::awkwardTypes()) {
    SCOPED_TRACE(toString(type));
    Case subject;
    for (const samples::OpSample &sample : samples::opSamples(type)) {
      addFunction(subject, inputs, sample, false);
      if (sample.operands.size() > 1) {
        addFunction(subject, inputs, sample, true);
      }
    }
    const size_t asked = subject.calls.size();
    const Answers answers = answerDefinedCalls(subject);
    EXPECT_GT(subject.calls.size(), asked / 2);
    expectAgreement(subject, answers, "native:O0,cpu=x86-64");
    expectAgreement(subject, answers, "native:O0,cpu=host");
  }
}

/// A caller and its callee, which gets `x` after some other arguments. It returns `x`, or the word
/// after it, so that a misplaced neighbour shows too. Widening makes both sides rely on
/// `extension`.
std::string crossingFunctions(Type type, std::string_view extension, unsigned before) {
  constexpr std::string_view kText = R"(
    define {1} {0} @echo{4}({2}{0} {1} %x, i64 %after) noinline {{
    entry:
      ret {0} %x
    }}
    define {{i64, i64}} @inspect{4}({2}{0} {1} %x, i64 %after) noinline {{
    entry:
      %word = {5}
      ret i64 %word, i64 %after
    }}
    define {{{0}, i64}} @caller{4}({0} %x, i64 %after) {{
    entry:
      %y = call {1} {0} @echo{4}({3}{0} {1} %x, i64 %after)
      %word, %next = call {{i64, i64}} @inspect{4}({3}{0} {1} %y, i64 %after)
      %both = xor i64 %word, %next
      ret {0} %y, i64 %both
    }})";
  std::string params;
  std::string arguments;
  for (unsigned index = 0; index < before; ++index) {
    params += fmt::format("i64 %i{0}, f64 %f{0}, ", index);
    arguments += "i64 1, f64 2.0, ";
  }
  const std::string name = toString(type);
  const bool widens = type.isScalar() && type.isInteger() && type.bits() < 64;
  const std::string word =
      widens ? fmt::format("{} {} %x to i64", extension == "signext" ? "sext" : "zext", name)
             : "copy i64 0";
  return fmt::format(kText, name, extension, params, arguments,
                     fmt::format(".{}.{}", before, extension), word);
}

/// LLVM 19 is no yardstick for an integer of two words near the end of the registers: unlike System
/// V, it wastes the register that an `i128` leaves, and it passes `i65` to `i127` as `i128`.
std::vector<unsigned> countsBefore(Type type) {
  const bool twoWords = type.bits() > 64;
  if (constexpr bool kIsLlvm19 = LLVM_VERSION_MAJOR == 19; kIsLlvm19 && twoWords) {
    return {0, 9};
  }
  return {0, 5, 7, 9};
}

Case crossingCase(Inputs &inputs, Type type) {
  std::string text;
  for (const std::string_view extension : {"", "signext", "zeroext"}) {
    for (const unsigned before : countsBefore(type)) {
      if (extension.empty() || (type.isScalar() && type.isInteger())) {
        text += crossingFunctions(type, extension, before);
      }
    }
  }
  Case subject{.module = parseModule(text).value()};
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    if (subject.module.function(function).noInline) {
      subject.callees.push_back(function);
      continue;
    }
    for (unsigned count = 0; count < 4; ++count) {
      subject.calls.push_back({function, {{type, inputs.lanes(type)}, {kI64, inputs.lanes(kI64)}}});
    }
  }
  return subject;
}

TEST(LegalizeSweep, ArgumentsAndResultsCrossToAndFromLlvm) {
  Inputs inputs;
  for (const Type type : samples::awkwardTypes()) {
    if (type.isVector() && (type.totalBits() != 128 || type.bits() < 8)) {
      continue;
    }
    SCOPED_TRACE(toString(type));
    Case subject = crossingCase(inputs, type);
    const Answers answers = answerDefinedCalls(subject);
    ASSERT_FALSE(subject.calls.empty());
    expectAgreement(subject, answers, "native:O0+llvm:O1,noopt");
    expectAgreement(subject, answers, "llvm:O1,noopt+native:O0");
  }
}

} // namespace
} // namespace lockstep::oracle
