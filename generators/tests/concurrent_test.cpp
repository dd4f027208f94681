#include "generators/concurrent/atomic_forms.h"
#include "generators/generator.h"
#include "oracle/case/case_file.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>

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
    ASSERT_TRUE(subject.llvm || verify(subject.module)) << nameOf(form);
    const auto answers = oracle::answer(subject);
    ASSERT_TRUE(answers) << nameOf(form) << ": " << answers.error().rejection.message;
    EXPECT_TRUE(std::ranges::all_of(answers->races, &oracle::RaceAnswer::onlyRightOnes));
  }
  EXPECT_GT(names.size(), 3000U);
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

/// A folder whose `llc` is the stock one with a `sed` script run on its assembly.
void writeWeakenedLlc(const oracle::ScratchFolder &folder, std::string_view target,
                      std::string_view script) {
  const std::string_view features = target == "aarch64" ? "+all" : "+m,+a,+f,+d,+c";
  const std::string_view abi = target == "aarch64" ? "" : "-target-abi=lp64d";
  folder.write("llc",
               fmt::format(R"sh(#!/bin/bash
[[ $* == *-filetype=obj* ]] || exec llc-{0} "$@"
out=${{*: -1}}
llc-{0} "${{@/-filetype=obj/-filetype=asm}}" || exit
sed -E '{1}' "$out" >"$out.s"
exec llvm-mc-{0} -triple={2}-linux-gnu -mattr={3} {4} -filetype=obj "$out.s" -o "$out"
)sh",
                           LLVM_VERSION_MAJOR, script, target, features, abi),
               true);
}

TEST(AtomicForms, CatchEachWeakenedInstruction) {
  struct Weakening {
    std::string_view target;
    std::string_view features;
    std::string_view script;
    std::string_view form;
  };
  const std::vector<Weakening> weakenings{
      {"aarch64", "+neon", "s/ldaxrb/ldxrb/", "atomicrmw min i8 acquire, acquiring, unused"},
      {"aarch64", "+neon", "s/stlxp/stxp/", "cmpxchg i128 release monotonic, releasing"},
      {"aarch64", "+neon", "/cbnz/d", "load.atomic i128 monotonic, returned"},
      {"aarch64", "+neon", "s/ish$/ishst/", "fence i32 release, releasing, unused"},
      {"aarch64", "+rcpc", "s/ldar/ldapr/", "load.atomic i16 seq_cst, after a store"},
      {"aarch64", "+lse", "s/casal/casl/", "cmpxchg i64 release acquire, acquiring"},
      {"riscv64", "+a", "s/\\tr, rw/\\tr, r/", "load.atomic i64 acquire, acquiring"},
      {"riscv64", "+a", "s/sc.w.rl/sc.w/", "atomicrmw add i16 release, releasing"},
      {"riscv64", "+a", "s/fence\\trw, rw/fence.tso/", "fence i8 seq_cst, before a load"},
  };
  for (const auto &[target, features, script, form] : weakenings) {
    const oracle::ScratchFolder folder;
    writeWeakenedLlc(folder, target, script);
    const oracle::Case subject = caseNamed(form);
    const std::string stock =
        fmt::format("llvm-{}:noopt,target={},attr={}", LLVM_VERSION_MAJOR, target, features);
    EXPECT_EQ(complaintsOf(verdictOf(subject, {stock})), "") << form;
    const std::string weakened = fmt::format("{},bin=[{}]", stock, folder.path().string());
    EXPECT_THAT(complaintsOf(verdictOf(subject, {weakened})), testing::StartsWith("not-atomic"))
        << script;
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

TEST(AtomicForms, PassOnEachTargetThatCanStepThem) {
  for (const std::string_view target : {"x86_64", "aarch64", "riscv64", "armv7"}) {
    const std::string engine = fmt::format("llvm-{}:target={}", LLVM_VERSION_MAJOR, target);
    for (const std::string_view name :
         {"atomicrmw xchg ptr monotonic, returned", "cmpxchg weak i8 acq_rel acquire, every use"}) {
      EXPECT_EQ(complaintsOf(verdictOf(caseNamed(name), {engine})), "") << engine << ": " << name;
    }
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
