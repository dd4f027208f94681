#include "generators/writer/strands.h"
#include "oracle/reference/reference.h"

#include <gtest/gtest.h>

#include <array>

namespace lockstep::generators {
namespace {

TEST(Strands, OneThatIsSeldomDefinedCostsTheOthersFewCalls) {
  // With this seed the function has several strands.
  Random random(2);
  const Profile profile;
  CaseWriter owner(random, profile);
  Scribe scribe(owner, {.types = {kI32}, .maxArguments = 2});
  writeStrands(scribe, 2, [&] {
    const Value x = scribe.operands.fresh(kI32);
    const Value isZero = scribe.writer.compare(Predicate::Eq, x, scribe.builder.integer(kI32, 0));
    const Value divisor = scribe.writer.cast(Op::ZExt, isZero, kI32);
    scribe.operands.add(scribe.writer.emit(Op::UDiv, x, divisor));
  });
  const Candidate candidate = std::move(owner).finish();
  ASSERT_EQ(candidate.fault, "");
  oracle::Reference reference(candidate.subject.module);
  std::array<unsigned, 3> definedByChoice{};
  for (const oracle::Call &call : candidate.subject.calls) {
    ASSERT_EQ(call.arguments.size(), 2U);
    const auto choice = static_cast<size_t>(call.arguments[1].lanes[0]);
    const bool isDefined = reference.run(call).has_value();
    EXPECT_EQ(isDefined, choice == 0 || call.arguments[0].lanes[0] == 0);
    definedByChoice.at(choice) += isDefined;
  }
  EXPECT_GT(definedByChoice[0], 16U);
  EXPECT_GT(definedByChoice[1], 0U);
  EXPECT_GT(definedByChoice[2], 0U);
}

} // namespace
} // namespace lockstep::generators
