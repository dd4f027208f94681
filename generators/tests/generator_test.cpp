#include "backend/ir/body.h"
#include "generators/generator.h"
#include "generators/values/random.h"
#include "oracle/case/case_file.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

namespace lockstep::generators {
namespace {

using testing::HasSubstr;

/// Of what a case is, so that a change to the text format or to the numbers of ops leaves it alone.
class Digest {
public:
  void add(const oracle::Case &subject) {
    for (const FunctionId function : ir::functionsOf(subject.module)) {
      const ir::Body &body = subject.module.body(function);
      for (const Block block : body.layout()) {
        for (const Value value : body.instructions(block)) {
          add(body, value);
        }
      }
    }
    for (const oracle::Call &call : subject.calls) {
      for (const oracle::Datum &argument : call.arguments) {
        addEach(argument.lanes);
      }
    }
  }

  uint64_t value() const { return hash_; }

private:
  void add(const ir::Body &body, Value value) {
    addEach(ir::nameOf(body.op(value)));
    addEach(toString(body.type(value)));
    add(body.details(value).flags);
    for (const Value operand : body.operands(value)) {
      add(operand.index);
      if (body.isConstant(operand)) {
        addEach(body.lanes(operand));
      }
    }
  }

  void add(Bits bits) {
    hash_ = Random(hash_ + static_cast<uint64_t>(bits >> 64U), static_cast<uint64_t>(bits)).next();
  }

  void addEach(const auto &range) {
    for (const auto element : range) {
      add(static_cast<Bits>(element));
    }
  }

  uint64_t hash_ = 0;
};

uint32_t countAvoided(const Module &module, const Profile &profile) {
  uint32_t count = 0;
  for (const FunctionId function : ir::functionsOf(module)) {
    const ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      for (const Value value : body.instructions(block)) {
        count +=
            profile.avoids(body, body.op(value), body.operands(value), body.resultTypes(value));
      }
    }
  }
  return count;
}

TEST(Generators, CasesVerify) {
  for (const Generator &generator : allGenerators()) {
    for (uint64_t index = 0; index < 100; ++index) {
      Random random(2, index);
      const Candidate candidate = generator.make(random, {});
      ASSERT_EQ(candidate.fault, "") << generator.name << ' ' << index;
      const Result<void> verified = verify(candidate.subject.module);
      ASSERT_TRUE(verified) << generator.name << ' ' << index << ": " << verified.error().message;
      ASSERT_TRUE(oracle::checkDeclarations(candidate.subject.module));
    }
  }
}

TEST(Generators, CasesSurviveTheirTextExactly) {
  for (const Generator &generator : allGenerators()) {
    for (uint64_t index = 0; index < 20; ++index) {
      SCOPED_TRACE(fmt::format("{} {}", generator.name, index));
      const Generated generated = generate(generator, 3, index);
      const std::string text = oracle::formatCase(generated.subject);
      const Result<oracle::Case> parsed = oracle::parseCase(text);
      ASSERT_TRUE(parsed) << parsed.error().message;
      ASSERT_EQ(oracle::formatCase(*parsed), text);
      EXPECT_EQ(parsed->origin, generated.subject.origin);
      const auto answers = oracle::answer(*parsed);
      ASSERT_TRUE(answers) << answers.error().rejection.message;
      EXPECT_TRUE(answers->expectations == generated.answers.expectations);
    }
  }
}

TEST(Generators, ASeedGivesTheSameCaseEachTimeAndAnotherSeedAnother) {
  for (const Generator &generator : allGenerators()) {
    const auto text = [&](uint64_t seed) {
      return toString(generate(generator, seed, 7).subject.module);
    };
    const std::string first = text(4);
    EXPECT_NE(text(5), first) << generator.name;
    EXPECT_EQ(text(4), first) << generator.name;
  }
}

TEST(Generators, AVersionAlwaysGivesTheSameCases) {
  const std::map<std::string, uint64_t> pinned = {
      {"abi 4", 0x5998dacbf1a63b48},          {"address 2", 0xa114ed5b5f21d7fe},
      {"affine 5", 0x0bfcb334f9ce11e6},       {"alias 1", 0xeef8a44bf0f799fa},
      {"atomic 5", 0x4cb8e60109cf6752},       {"builtins 4", 0x4e243f535d4f082c},
      {"calls 1", 0xcc4148b3ab803bc2},        {"concurrent 5", 0x7f03615165b27832},
      {"count 1", 0xf8b3fabb130f5190},        {"dense 5", 0x79c69c4a89b24fd5},
      {"float 5", 0x886f88e4f28e0ea6},        {"flow 5", 0x70de76a0dd524f48},
      {"fold 5", 0xc8c3cbbdb0456709},         {"idiom 5", 0x72e70e5c5d749416},
      {"kaleidoscope 4", 0x89c85c6fca5fc905}, {"lanes 5", 0x179e3e00b94f4d58},
      {"loop 6", 0x6a3ba2a949a61289},         {"memory 5", 0x01d445a7e51be426},
      {"overflow 5", 0xe653d90496487c9b},     {"program 4", 0x8e14cf543575c9c9},
      {"runtime 5", 0x9562d80ec6abf4b6},      {"shuffle 2", 0x4634551dad804211},
      {"single 3", 0xd5c62d9a0de21e67},       {"vector 5", 0xde24c8b22ae0b6fe},
  };
  for (const Generator &generator : allGenerators()) {
    Digest digest;
    for (uint64_t index = 0; index < 20; ++index) {
      digest.add(generate(generator, 1, index).subject);
    }
    const std::string key = fmt::format("{} {}", generator.name, generator.version);
    EXPECT_TRUE(pinned.contains(key) && pinned.at(key) == digest.value()) << fmt::format(
        "raise the generator's version if it has changed, and pin {{\"{}\", {:#018x}}},", key,
        digest.value());
  }
}

TEST(Generators, AreFoundByName) {
  for (const Generator &generator : allGenerators()) {
    EXPECT_EQ(findGenerator(generator.name), &generator);
  }
  EXPECT_EQ(findGenerator("Fold"), nullptr);
}

TEST(Generators, CalleesForAnotherEngineNeedNothingFromTheFirst) {
  for (uint64_t index = 0; index < 100; ++index) {
    const oracle::Case subject = generate(*findGenerator("abi"), 1, index).subject;
    ASSERT_FALSE(subject.callees.empty());
    for (const FunctionId callee : subject.callees) {
      const ir::Body &body = subject.module.body(callee);
      for (Value value{0}; value.index < body.valueCount(); ++value.index) {
        EXPECT_NE(body.op(value), Op::GlobalAddress);
        if (body.op(value) == Op::FunctionAddress) {
          EXPECT_THAT(subject.callees, testing::Contains(FunctionId{body.immediate(value)}));
        }
      }
    }
  }
}

TEST(Profiles, KeepGeneratorsAwayFromAnOpAtSomeWidths) {
  const Profile profile = *parseProfile("add:65-128,atomicrmw:8-16,vector.icmp:32-32");
  const Profile others = *parseProfile("add:64-64,atomicrmw:32-32,icmp:32-32");
  uint32_t unsteered = 0;
  uint32_t steered = 0;
  uint32_t spared = 0;
  for (const char *name : {"fold", "idiom", "vector", "program"}) {
    for (uint64_t index = 0; index < 50; ++index) {
      unsteered += countAvoided(generate(*findGenerator(name), 1, index).subject.module, profile);
      const Generated generated = generate(*findGenerator(name), 1, index, profile);
      EXPECT_EQ(generated.subject.origin->profile, formatProfile(profile));
      steered += countAvoided(generated.subject.module, profile);
      spared += countAvoided(generated.subject.module, others);
    }
  }
  EXPECT_GT(unsteered, 20);
  EXPECT_EQ(steered, 0);
  EXPECT_GT(spared, 20);
}

TEST(Profiles, KeepGeneratorsInsideWhatASmallCompilerCanDo) {
  const Profile profile =
      *parseProfile("vector,f16,i128,odd-widths,two-results,musttail,atomicrmw,cmpxchg,fshl,ctpop");
  for (const char *name : {"fold", "idiom", "float", "program", "abi"}) {
    EXPECT_TRUE(canStayInside(*findGenerator(name), profile)) << name;
    for (uint64_t index = 0; index < 10; ++index) {
      const Generated generated = generate(*findGenerator(name), 1, index, profile);
      EXPECT_EQ(profile.firstAvoidedIn(generated.subject.module), std::nullopt) << name << index;
      EXPECT_TRUE(generated.anchorsHeld && !generated.subject.calls.empty()) << name << index;
    }
  }
  EXPECT_FALSE(canStayInside(*findGenerator("dense"), *parseProfile("ret")));
}

TEST(Profiles, SurviveTheirText) {
  const Profile profile{{{Op::UAddOverflow, 65, 128, false}, {Op::Frexp, 64, 64, true}}};
  EXPECT_EQ(formatProfile(profile), "uadd.overflow:65-128,vector.frexp:64-64");
  EXPECT_EQ(parseProfile(formatProfile(profile))->avoided, profile.avoided);
  EXPECT_EQ(formatProfile({}), "");
  EXPECT_TRUE(parseProfile("")->avoided.empty());
}

TEST(Profiles, ThatAreMalformedAreRefusedWithTheCause) {
  EXPECT_THAT(parseProfile("addd:1-8").error().message, HasSubstr("'addd'"));
  for (const char *text : {"add:", "add:8", "add:9-8", "add:1-300", "add:1-8x"}) {
    EXPECT_THAT(parseProfile(text).error().message, HasSubstr("range of widths")) << text;
  }
}

} // namespace
} // namespace lockstep::generators
