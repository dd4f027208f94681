#include "fuzz/guided/affinities.h"
#include "fuzz/guided/errands.h"
#include "fuzz/guided/leads.h"
#include "fuzz/guided/schedule.h"
#include "fuzz/guided/scouting.h"
#include "fuzz/tests/support/program_test_base.h"
#include "generators/edit/compact.h"
#include "generators/mutate/neighbours.h"
#include "generators/mutate/packing.h"
#include "oracle/case/case_file.h"
#include "oracle/machine/coverage/corpus_entry.h"
#include "oracle/tests/support/faulty_engines.h"

#include <gmock/gmock.h>
#include <llvm/Support/Regex.h>

#include <numeric>
#include <set>

namespace lockstep::fuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kTwoStores = R"(; run: @f(77, 3)
  @out = global [8 x i8] zeroinitializer, align 4
  define void @f(i32 %x, i32 %y) {
  entry:
    %a = udiv i32 %x, 10
    %b = xor i32 %a, %y
    store i32 %b, ptr @out, align 4
    %c = bswap i32 %y
    %second = ptradd ptr @out, i64 4
    store i32 %c, ptr %second, align 4
    ret void
  })";

oracle::SourcedCase caseOfErrand(Errand::Kind kind, std::string_view parent, uint64_t seed,
                                 const oracle::Profile &avoided = {}) {
  generators::Random random(seed);
  const Errand errand{.kind = kind, .parent = {.text = std::string(parent)}, .functions = 16};
  return runErrand(errand, avoided, /*admitsLlvm=*/false, random).value();
}

std::vector<std::string> functionTextsOf(const oracle::Case &subject) {
  std::vector<std::string> texts;
  for (const FunctionId function : generators::calledFunctions(subject)) {
    texts.push_back(toString(cutDown(subject, function).module));
  }
  return texts;
}

TEST(Evolution, EachStoreBecomesAPieceOfItsOwn) {
  ASSERT_TRUE(oracle::parseCase(kTwoStores)) << oracle::parseCase(kTwoStores).error().message;
  EXPECT_THAT(functionTextsOf(caseOfErrand(Errand::Kind::Pieces, kTwoStores, 1).subject),
              testing::UnorderedElementsAre(AllOf(HasSubstr("udiv"), Not(HasSubstr("bswap"))),
                                            AllOf(HasSubstr("bswap"), Not(HasSubstr("udiv")))));
}

TEST(Evolution, AnExpressionIsCutOutOfItsBranchesAndMemory) {
  constexpr std::string_view kTangled = R"(; run: @f(1, 3, 5)
    @cell = global [4 x i8] zeroinitializer, align 4
    define void @f(i1 %go, i32 %unused, i32 %x) {
    entry:
      br.if i1 %go, label %work, label %done
    work:
      %y = load volatile i32, ptr @cell, align 4
      %a = mul i32 %x, 10
      %b = xor i32 %a, %y
      %c = bswap i32 %b
      %d = ctpop i32 %c
      store i32 %d, ptr @cell, align 4
      br label %done
    done:
      ret void
    })";
  const oracle::Case whole = caseOfErrand(Errand::Kind::Expressions, kTangled, 1).subject;
  ASSERT_THAT(functionTextsOf(whole),
              ElementsAre(AllOf(HasSubstr("(i32 %0, i32 %1)"), HasSubstr("mul"), HasSubstr("ctpop"),
                                Not(HasSubstr("ptr")), Not(HasSubstr("br")))));
  const oracle::Case parts =
      caseOfErrand(Errand::Kind::Expressions, oracle::formatCase(whole), 1).subject;
  EXPECT_THAT(
      functionTextsOf(parts),
      AllOf(testing::SizeIs(4), testing::Each(Not(AllOf(HasSubstr("mul"), HasSubstr("ctpop"))))));
}

/// The straight neighbours of a function, as text.
class Neighbourhood {
public:
  Neighbourhood(std::string_view text, uint32_t count) {
    const oracle::Case parent = oracle::parseCase(text).value();
    generators::Random random(1);
    texts_ = functionTextsOf(generators::neighboursOf(
        parent, {parent.module, {}, count, /*staysStraight=*/true}, random));
  }

  bool has(llvm::StringRef pattern) const {
    const llvm::Regex regex(pattern);
    return llvm::any_of(texts_, [&](const std::string &text) { return regex.match(text); });
  }

private:
  std::vector<std::string> texts_;
};

TEST(Evolution, NeighboursChangeSeveralTermsAtOnceAndPutOpsInBetween) {
  const Neighbourhood near(R"(; run: @f(3)
    define i32 @f(i32 %x) {
      %a = mul i32 %x, 1000
      %r = add i32 %a, 2000
      ret i32 %r
    })",
                           600);
  EXPECT_TRUE(near.has("mul nsw i[2-5] [^\n]*\n[^\n]*add nsw i[2-5] "));
  EXPECT_TRUE(near.has("mul [^\n]*\n[^\n]*[su]m(in|ax) [^\n]*\n[^\n]*add "));
  EXPECT_TRUE(near.has("mul [^\n]*\n[^\n]*trunc [^\n]*\n[^\n]*[sz]ext [^\n]*\n[^\n]*add "));
  EXPECT_FALSE(near.has("label"));
}

TEST(Evolution, NeighboursPutCastsAndShufflesInBetweenAndShareOperands) {
  const Neighbourhood near(R"(; run: @f(<1, 2, 3, 4>, <5, 6, 7, 8>)
    define <4 x i32> @f(<4 x i32> %x, <4 x i32> %y) {
      %a = mul <4 x i32> %x, %y
      %r = usub.sat <4 x i32> %a, %y
      ret <4 x i32> %r
    })",
                           1200);
  EXPECT_TRUE(near.has("mul <8 x i16> [^\n]*\n[^\n]*bitcast [^\n]*\n[^\n]*usub.sat <4 x i32> "));
  EXPECT_TRUE(near.has("mul <4 x i64> [^\n]*\n[^\n]*trunc [^\n]*\n[^\n]*usub.sat <4 x i32> "));
  EXPECT_TRUE(near.has("mul [^\n]*\n[^\n]*shufflevector [^\n]*\n[^\n]*usub.sat "));
  EXPECT_TRUE(near.has("bitcast [^\n]*\n[^\n]*shufflevector [^\n]*\n[^\n]*bitcast "));
  EXPECT_TRUE(near.has("usub.sat <4 x i32> (%[a-z0-9]+), \\1\n"));
}

TEST(Evolution, NeighboursKeepTheOpAtOtherWidthsLanesAndFlags) {
  std::string all;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const oracle::SourcedCase made = caseOfErrand(Errand::Kind::Neighbours, caseWith("shl"), seed);
    ASSERT_TRUE(oracle::parseCase(oracle::formatCase(made.subject)));
    EXPECT_EQ(made.answers.expectations.size(), made.subject.calls.size());
    EXPECT_GE(llvm::StringRef(toString(made.subject.module)).count("shl "), 8U);
    all += toString(made.subject.module);
  }
  for (const char *wanted : {"shl i8", "shl i64", "shl <4 x i32>", "shl nuw", "ptr @spare"}) {
    EXPECT_TRUE(all.contains(wanted)) << wanted;
  }
}

TEST(Evolution, PackedNeighboursKeepTheirOwnArgumentsAndResults) {
  oracle::Case subject = oracle::parseCase(R"(; run: @f(3)
    ; run: @f(4)
    ; run: @g(9)
    @out = global [1 x i8] zeroinitializer
    define i8 @f(i8 %x) {
    entry:
      %r = mul i8 %x, 5
      ret i8 %r
    }
    define void @g(i8 %x) {
    entry:
      %r = add i8 %x, 1
      store i8 %r, ptr @out
      ret void
    })")
                             .value();
  generators::packFunctions(subject);
  ASSERT_TRUE(verify(subject.module));
  EXPECT_EQ(subject.module.functionCount(), 1U);
  const oracle::Answers answers = oracle::answer(subject).value();
  std::vector<std::pair<int, int>> stored;
  stored.reserve(answers.expectations.size());
  for (const oracle::Expectation &each : answers.expectations) {
    stored.emplace_back(each.memory->bytes.at(0), each.memory->bytes.at(16));
  }
  EXPECT_THAT(stored, ElementsAre(std::pair(15, 10), std::pair(20, 10)));
}

TEST(Evolution, AnLlvmCaseIsMutatedAndCutDownAsLlvmAndKeepsItsFlags) {
  const oracle::SourcedCase made = caseOfErrand(Errand::Kind::Pieces, R"(; language: llvm
    ; drawn: pass=gvn
    ; run: @f(5)
    define i32 @f(i32 noundef %x) {
      %r = shl nuw i32 %x, 3
      ret i32 %r
    })",
                                                1);
  const std::vector<FunctionId> mutants = generators::calledFunctions(made.subject);
  ASSERT_GT(mutants.size(), 3U);
  const oracle::Case kept = cutDown(made.subject, mutants.back());
  EXPECT_NE(kept.llvm, nullptr);
  EXPECT_EQ(generators::calledFunctions(kept).size(), 1U);
  EXPECT_THAT(kept.drawn.value(), ElementsAre("pass=gvn"));
}

TEST(Evolution, NeighboursStayInsideTheProfile) {
  const oracle::Profile avoided{.lacking = {oracle::Ability::Vectors, oracle::Ability::OddWidths}};
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const auto made = caseOfErrand(Errand::Kind::Neighbours, caseWith("shl"), seed, avoided);
    EXPECT_EQ(avoided.firstAvoidedIn(made.subject.module), std::nullopt);
  }
}

TEST(Evolution, ErrandsGoToTheLeadWhoseBlocksStayRare) {
  Leads leads;
  leads.add({.kept = {"common"}, .blocks = {1}});
  leads.add({.kept = {"rare"}, .blocks = {2}});
  const oracle::CheckedCase stranger{.reaches = {{.seen = {1}}}};
  EXPECT_THAT(leads.learn(stranger), ElementsAre(1));
  for (int round = 0; round < 20; ++round) {
    leads.learn(stranger);
  }
  EXPECT_THAT(leads.learn(stranger), ElementsAre());
  int toRare = 0;
  for (int round = 0; round < 20; ++round) {
    toRare += leads.nextErrand().parent.path == "rare" ? 1 : 0;
  }
  EXPECT_GE(toRare, 19);
}

TEST(Evolution, ALargeRewriteGetsMoreErrandsThanASmallOne) {
  Leads leads;
  leads.add({.kept = {"small"}, .blocks = {1, 2}});
  std::vector<uint32_t> many(40);
  std::iota(many.begin(), many.end(), 3);
  leads.add({.kept = {"large"}, .blocks = many});
  int toLarge = 0;
  for (int round = 0; round < 100; ++round) {
    toLarge += leads.nextErrand().parent.path == "large" ? 1 : 0;
  }
  EXPECT_THAT(toLarge, AllOf(testing::Gt(80), testing::Lt(100)));
}

TEST(Evolution, ALeadIsCutDownToItsSmallestExpressionAndThenWalkedFrom) {
  Leads leads;
  leads.add({.kept = {"large"}, .instructions = 60, .blocks = {7, 8, 9, 10}, .isForScouts = true});
  const auto answer = [&](const Errand &errand, const std::vector<std::string> &texts) {
    oracle::CheckedCase checked{.note = errand.note,
                                .census = {.generator = std::string(kEvolution)}};
    for (const std::string &text : texts) {
      checked.reaches.push_back({.seen = {7, 8, 9, 10}, .text = text});
    }
    leads.learn(checked);
  };
  for (int stranger = 0; stranger < 1000; ++stranger) {
    leads.learn({});
  }
  const Errand first = leads.nextErrand();
  EXPECT_EQ(first.kind, Errand::Kind::Expressions);
  answer(first, {"longer\n  a\n  b\n  c", "short\n  a\n  b"});
  const Errand second = leads.nextErrand();
  EXPECT_EQ(second.kind, Errand::Kind::Neighbours);
  EXPECT_THAT(second.parent.text, testing::StartsWith("short"));
  EXPECT_THAT(second.blocks, testing::UnorderedElementsAre(7, 8, 9, 10));
  EXPECT_TRUE(second.isForScouts);
  answer(second, {"neighbour\n  a\n  b"});
  std::set<std::string> parents;
  for (int round = 0; round < 20; ++round) {
    parents.insert(leads.nextErrand().parent.text);
  }
  EXPECT_THAT(parents, ElementsAre(testing::StartsWith("neighbour"), testing::StartsWith("short")));
}

TEST(Evolution, ALeadThatNoExpressionExplainsIsCutIntoPieces) {
  Leads leads;
  leads.add({.kept = {"loop"}, .instructions = 60, .blocks = {7}});
  leads.learn({.note = leads.nextErrand().note, .census = {.generator = std::string(kEvolution)}});
  EXPECT_EQ(leads.nextErrand().kind, Errand::Kind::Pieces);
  EXPECT_EQ(leads.nextErrand().kind, Errand::Kind::Neighbours);
}

TEST(Evolution, LargeLeadsThatNoExpressionExplainsHaveAShareOfTheirOwn) {
  Leads leads;
  leads.add({.kept = {"loop"}, .instructions = 4000, .blocks = {0}});
  leads.learn({.note = leads.nextErrand().note, .census = {.generator = std::string(kEvolution)}});
  for (uint32_t block = 1; block < 500; ++block) {
    leads.add({.kept = {"small"}, .blocks = {block}});
  }
  int toLoop = 0;
  for (int round = 0; round < 100; ++round) {
    toLoop += leads.nextErrand().parent.path == "loop" ? 1 : 0;
  }
  EXPECT_NEAR(toLoop, 35, 10);
}

TEST(Evolution, AMakerThatYieldsGetsMoreTimeAndNoneStarves) {
  const std::array choices{generators::findGenerator("overflow"),
                           generators::findGenerator("float")};
  Schedule schedule(choices);
  const std::vector<uint32_t> before = schedule.weights();
  for (int round = 0; round < 100; ++round) {
    schedule.credit("overflow", 0.5, 0);
    schedule.credit("float", 0.5, 1);
    schedule.credit(kEvolution, 0.5, 100);
  }
  EXPECT_EQ(schedule.weights()[0], before[0] / 2);
  EXPECT_GT(schedule.weights()[1], before[1] * 3 / 2);
  EXPECT_NEAR(schedule.errandShare(), 0.5, 0.05);
  for (int round = 0; round < 20000; ++round) {
    schedule.credit("float", 0.5, 1);
    schedule.credit(kEvolution, 0.5, 100);
  }
  EXPECT_NEAR(schedule.errandShare(), 0.75, 0.05);
}

TEST(Evolution, OnlyRunsOfOptimisersAloneHaveScouts) {
  using Specs = std::vector<std::string>;
  const oracle::EngineRegistry registry = oracle::faultyRegistry();
  const oracle::Scouting named = scoutingFor(registry, Specs{"llvm:passes=gvn"});
  EXPECT_TRUE(named.coversAll());
  EXPECT_EQ(named.scouts, Specs{"llvm:passes=gvn,interpret"});
  const oracle::Scouting usual = scoutingFor(registry, Specs{"llvm:O3", "llvm"});
  EXPECT_EQ(usual.scouts.size(), 2U);
  EXPECT_FALSE(usual.coversAll());
  for (const char *other : {"native", "llvm:O0", "llvm:O2,noopt", "llvm:O2,vary", "gcc"}) {
    EXPECT_EQ(scoutingFor(registry, Specs{"llvm:O2", other}).scouts, Specs()) << other;
  }
}

TEST(Evolution, NamedPassesFavourTheGeneratorsThatTheyWorkOn) {
  const auto weightsFor = [](const std::vector<std::string> &engines) {
    const std::array choices = {generators::findGenerator("idiom"),
                                generators::findGenerator("loop")};
    return Schedule(choices, generatorsSuiting(engines)).weights();
  };
  const std::vector<uint32_t> usual = weightsFor({"llvm:O2"});
  EXPECT_GT(usual[0], usual[1]);
  const std::vector<uint32_t> narrow = weightsFor({"llvm-19:passes=[loop(indvars)]"});
  EXPECT_GT(narrow[1], 4 * narrow[0]);
  EXPECT_EQ(weightsFor({"llvm:passes=indvars", "llvm:O2"}), usual);
  EXPECT_EQ(weightsFor({"llvm:passes=my-own"}), usual);
  EXPECT_LT(weightsFor({"llvm:O2,noopt"})[1], usual[1]);
}

TEST(Evolution, AMinimisedCorpusKeepsEveryBlockAndEveryOtherCase) {
  const auto entry = [](const std::string &build, std::vector<uint32_t> blocks) {
    return oracle::CorpusEntry{caseWith("sub"), {{build, std::move(blocks)}}}.format();
  };
  const std::string ofFirstRelease = caseWith("sub") + "\n; features 1: 1 2\n";
  const std::vector<std::string> texts{entry("a", {1, 2, 3}), entry("a", {1, 2}), entry("a", {3}),
                                       caseWith("mul"),       entry("b", {3}),    entry("a", {3}),
                                       ofFirstRelease};
  EXPECT_THAT(oracle::minimiseCorpus(texts), ElementsAre(1, 2, 3, 4, 6));
  EXPECT_TRUE(oracle::parseCase(texts[0]));
}

} // namespace
} // namespace lockstep::fuzz
