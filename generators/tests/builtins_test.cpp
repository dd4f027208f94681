#include "generators/builtins/builtins.h"
#include "generators/conform/sweep.h"
#include "generators/values/random.h"
#include "oracle/judge/check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

namespace lockstep::generators::builtins {
namespace {

std::vector<oracle::Disagreement> disagreementsOf(const BuiltinCall &call) {
  Candidate candidate;
  Random random(call.immediate);
  addBuiltinCall(candidate, random, call, "f");
  EXPECT_EQ(candidate.fault, "") << call.builtin->name;
  EXPECT_FALSE(candidate.subject.calls.empty()) << call.builtin->name;
  const auto answers = oracle::answer(candidate.subject);
  EXPECT_TRUE(answers) << call.builtin->name << ": " << answers.error().rejection.message;
  return oracle::check(candidate.subject, answers.value(), {}).reference;
}

TEST(Builtins, EachLoweringHasItsDefinitionsMeaning) {
  for (const Builtin &builtin : allBuiltins()) {
    // Every form and every immediate, though not every pair of them.
    for (size_t index = 0; index < std::max<size_t>(builtin.forms.size(), builtin.immediates);
         ++index) {
      const BuiltinCall call{&builtin, builtin.forms[index % builtin.forms.size()],
                             static_cast<unsigned>(index % builtin.immediates)};
      for (const oracle::Disagreement &disagreement : disagreementsOf(call)) {
        FAIL() << builtin.name << " " << call.immediate << ": " << disagreement.expected << ", but "
               << disagreement.got;
      }
    }
  }
}

TEST(Builtins, EachFormIsInTheConformanceSweep) {
  for (const Builtin &builtin : allBuiltins()) {
    size_t forms = 0;
    for (const Type type : sweptTypes()) {
      forms += std::ranges::count_if(cellsFor(builtin, type),
                                     [](const Cell &cell) { return cell.form.ends_with(".0"); });
    }
    EXPECT_EQ(forms, builtin.forms.size()) << builtin.name;
  }
}

TEST(Builtins, InsertWordGivesWhatGccDoes) {
  const Builtin &builtin = *findBuiltin("ppc.insertword");
  const Form &form = builtin.forms.front();
  const std::array<oracle::Datum, 2> operands{
      {{form.operands[0], {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}},
       {form.operands[1], {0x13121110, 0x17161514, 0x1b1a1918, 0x1f1e1d1c}}}};
  std::vector<uint8_t> bytes;
  bytes.reserve(16);
  for (unsigned lane = 0; lane < 16; ++lane) {
    bytes.push_back(static_cast<uint8_t>(builtin.define({form.result, operands, 2, lane}).value()));
  }
  EXPECT_EQ(bytes, (std::vector<uint8_t>{0, 1, 0x18, 0x19, 0x1a, 0x1b, 6, 7, 8, 9, 10, 11, 12, 13,
                                         14, 15}));
}

Value insertWordWithSwappedHalves(const Use &use) {
  const Value halves = use.b.bitcast(use[0], Type::vector(kI64, 2));
  const Value swapped = use.b.shuffle(halves, halves, std::array<uint8_t, 2>{1, 0});
  const std::array operands{use.b.bitcast(swapped, use.result), use[1]};
  return findBuiltin("ppc.insertword")->lower({use.b, use.result, operands, use.immediate});
}

TEST(Builtins, CatchesTheSwappedHalvesInInsertWord) {
  Builtin mistaken = *findBuiltin("ppc.insertword");
  mistaken.lower = insertWordWithSwappedHalves;
  const std::vector<oracle::Disagreement> found =
      disagreementsOf({&mistaken, mistaken.forms.front(), 2});
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(found.front().kind, oracle::FindingKind::WrongExpectation);
}

} // namespace
} // namespace lockstep::generators::builtins
