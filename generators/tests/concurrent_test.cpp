#include "generators/concurrent/atomic_forms.h"
#include "generators/generator.h"
#include "oracle/case/case_file.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

namespace lockstep::generators {
namespace {

using oracle::complaintsOf;
using oracle::verdictOf;

oracle::Case caseNamed(std::string_view name) {
  static const std::vector<AtomicForm> forms = allAtomicForms();
  const auto form =
      std::ranges::find(forms, name, [](const AtomicForm &each) { return nameOf(each); });
  return caseFor(forms.at(static_cast<size_t>(form - forms.begin())));
}

TEST(AtomicForms, AreAllValidAndJudgedByTheReference) {
  std::set<std::string> names;
  for (const AtomicForm &form : allAtomicForms()) {
    const oracle::Case subject = caseFor(form);
    EXPECT_TRUE(names.insert(nameOf(form)).second) << nameOf(form);
    ASSERT_TRUE(verify(subject.module)) << nameOf(form);
    const auto answers = oracle::answer(subject);
    ASSERT_TRUE(answers) << nameOf(form) << ": " << answers.error().rejection.message;
    EXPECT_TRUE(std::ranges::all_of(answers->races, &oracle::RaceAnswer::onlyRightOnes));
  }
  EXPECT_GT(names.size(), 1500U);
}

TEST(AtomicForms, CatchEachFaultThatOneThreadCannotSee) {
  const std::vector<std::pair<std::string_view, std::string_view>> faults{
      {"no-lock", "atomicrmw add i32 monotonic, unused"},
      {"no-lock", "atomicrmw nand i16 acquire, returned"},
      {"no-lock", "cmpxchg i64 seq_cst seq_cst, tested"},
      {"cas-once", "atomicrmw or i64 seq_cst, returned"},
      {"cas-once", "atomicrmw and i8 monotonic, unused"},
      {"cas-once", "atomicrmw and i32 monotonic, single bit"},
      {"cas-stale", "atomicrmw and i32 release, unused"},
      {"load-op-store", "atomicrmw xor i16 acq_rel, single bit"},
      {"weak-store", "store.atomic i32 seq_cst, before a load"},
      {"no-fence", "fence i64 seq_cst, before a load"},
      {"wide-update", "atomicrmw sub i8 monotonic, constant one"},
      {"wide-store", "store.atomic i8 release, unused"},
      {"split-load", "load.atomic i128 acquire, returned"},
  };
  for (const auto &[fault, name] : faults) {
    oracle::Case subject = caseNamed(name);
    for (const std::string_view base : {"native", "llvm:O2"}) {
      const std::string faulty = fmt::format("faulty:{},base=[{}]", fault, base);
      EXPECT_THAT(complaintsOf(verdictOf(subject, {faulty})), testing::StartsWith("not-atomic"))
          << faulty << " on " << name;
    }
    for (oracle::Call &call : subject.calls) {
      call.race = 0;
    }
    EXPECT_EQ(complaintsOf(verdictOf(subject, {fmt::format("faulty:{}", fault)})), "") << fault;
  }
}

TEST(AtomicForms, AcceptEachCorrectLowering) {
  for (const std::string_view name :
       {"atomicrmw or i32 seq_cst, neutral", "atomicrmw or i32 monotonic, single bit",
        "atomicrmw fmax f16 acquire, returned", "atomicrmw umin i128 seq_cst, before a load",
        "load.atomic i128 unordered, returned", "store.atomic i128 seq_cst, before a load",
        "cmpxchg ptr acquire monotonic, returned", "fence f64 seq_cst, after a store"}) {
    EXPECT_EQ(
        complaintsOf(verdictOf(caseNamed(name), {"native", "native:O0", "llvm:O0", "llvm:O2"})), "")
        << name;
  }
}

TEST(Concurrent, MakesRacesThatTheReferenceJudgesAndTheBackendPasses) {
  constexpr uint64_t kCases = 60;
  uint64_t kept = 0;
  uint64_t withChoice = 0;
  for (uint64_t index = 0; index < kCases; ++index) {
    const Generated generated = generate(*findGenerator("concurrent"), 1, index);
    if (generated.answers.races.empty()) {
      continue;
    }
    ++kept;
    withChoice += generated.answers.races.front().outcomes.size() > 1 ? 1 : 0;
    const std::string text = oracle::formatCase(generated.subject);
    EXPECT_EQ(complaintsOf(verdictOf(oracle::caseOf(text), {"native"})), "") << text;
  }
  EXPECT_GE(kept, kCases * 95 / 100);
  EXPECT_GE(withChoice, kCases / 2);
}

} // namespace
} // namespace lockstep::generators
