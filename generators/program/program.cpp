#include "generators/program/program.h"

#include "generators/program/statements.h"

#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

/// Small functions show bugs in selection soonest, and large ones those in allocation.
constexpr std::array kSizes = {12U, 12U, 24U, 24U, 48U, 48U, 96U, 200U};
constexpr uint32_t kModuleSize = 64;

} // namespace

Candidate makeProgramCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  ProgramPlan plan = drawPlan(owner, ordinaryStatements());
  const uint32_t size = random.pick(kSizes);
  for (uint32_t written = 0; written < kModuleSize; written += 2 * size) {
    writeProgramSubject(owner, plan, size);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
