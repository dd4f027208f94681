#include "generators/affine/affine.h"

#include "generators/affine/evaluator.h"
#include "generators/affine/lowering.h"
#include "generators/values/input_rows.h"
#include "generators/values/random.h"

#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

/// More than usual, as rows at the limits of a type overflow and are dropped.
constexpr uint32_t kRowCount = 64;

} // namespace

Candidate callKernel(Random &random, const affine::Kernel &kernel, Module lowered) {
  Candidate candidate{.subject = {.module = std::move(lowered)}};
  oracle::Case &subject = candidate.subject;
  const affine::Array &pointee = kernel.arrays.front();
  const uint32_t stride = pointee.element.storeSize();
  std::vector<Domain> domains;
  // With every argument zero little overflows, so the rows near that one are mostly defined.
  oracle::Call zeros{.function = FunctionId{0}};
  for (const Type type : kernel.parameters) {
    domains.push_back(
        type == kPtr ? Domain::pointerInto(GlobalId{0}, pointee.initial.size() * stride, stride)
                     : Domain{});
    zeros.arguments.push_back({type, {0}, domains.back().base});
  }
  oracle::Reference reference(subject.module, kGeneratedLimits);
  const RowRequest request{
      .function = zeros.function, .domains = domains, .anchors = {&zeros, 1}, .count = kRowCount};
  for (oracle::Call &call : inputRows(random, subject.module, reference, request)) {
    call.stated = affine::evaluate(kernel, call.arguments);
    // After an overflow the rest of an expression may be undefined; an exact value never is.
    if (call.stated && call.stated->output) {
      candidate.anchors.push_back(static_cast<uint32_t>(subject.calls.size()));
    }
    subject.calls.push_back(std::move(call));
  }
  return candidate;
}

Candidate makeAffineCase(Random &random, const Profile & /*profile*/) {
  const affine::Kernel kernel = drawKernel(random);
  Result<Module> module = affine::Lowering(kernel).lower();
  return module ? callKernel(random, kernel, std::move(*module))
                : Candidate{.fault = module.error().message};
}

} // namespace lockstep::generators
