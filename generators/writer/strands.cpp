#include "generators/writer/strands.h"

#include "generators/writer/helpers.h"

namespace lockstep::generators {
namespace {

constexpr uint32_t kStrandsPerHelper = 256;

} // namespace

Packing drawPacking(Random &random, unsigned functions, unsigned strands) {
  if (random.oneIn(4)) {
    return {.functions = functions};
  }
  return {
      .functions = (functions + 2) / 3, .strands = strands, .rows = 2 * RowRequest::kDefaultCount};
}

void writeStrands(Scribe &scribe, const Packing &packing, llvm::function_ref<void()> writeStrand) {
  for (unsigned count = 0; count < packing.strands; ++count) {
    writeStrand();
    if (scribe.random.oneIn(kStrandsPerHelper)) {
      writeHelperCalls(scribe);
    }
    // Were one strand's value returned, its poison would cost all the others the call.
    if (packing.strands > 1) {
      scribe.closeScope(0);
      scribe.operands.startAfresh();
    }
  }
  scribe.finish();
}

} // namespace lockstep::generators
