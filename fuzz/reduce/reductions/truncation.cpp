#include "backend/ir/bits.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/traits.h"
#include "generators/edit/parameters.h"

#include <array>
#include <vector>

namespace lockstep::fuzz {

void produceByTruncating(Search &search) {
  const auto list = [&] {
    const std::vector<bool> changeable = generators::findChangeableFunctions(search.module());
    return sitesWhere(search.module(), [&](const ir::Body &body, Site site) {
      const Type type = body.type(site.value);
      return changeable[site.function.index] && type.isInteger() && type.isScalar() &&
             type.bits() < kI64.bits() && !body.second(site.value) &&
             prominenceOf(body.op(site.value)) == Prominence::Computation;
    });
  };
  oneByOne(search, list, [&](oracle::Case &candidate, Site site) {
    // Neither a zero extension nor a sign extension.
    constexpr Bits kStrayBits = 0x5555555555555555;
    const oracle::Datum narrow = *search.trace().datum(site);
    const Bits bits = (kStrayBits << narrow.type.bits() | narrow.lanes.front());
    const oracle::Datum wide{kI64, {bits & ir::lowMask(kI64.bits())}};
    const std::vector<Value> argument =
        generators::addParameters(candidate, site.function, std::array{wide});
    ir::Body &body = candidate.module.body(site.function);
    body.setOp(site.value, Op::Trunc);
    body.setDetails(site.value, {});
    body.setOperands(site.value, argument);
  });
}

} // namespace lockstep::fuzz
