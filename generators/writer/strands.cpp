#include "generators/writer/strands.h"

#include "generators/writer/helpers.h"

namespace lockstep::generators {
namespace {

constexpr uint32_t kStrandsPerHelper = 256;
/// Every strand runs in each call, but only some calls are chosen to suit it.
constexpr uint32_t kRowsPerStrand = 5;

} // namespace

void writeStrands(Scribe &scribe, unsigned count, llvm::function_ref<void()> writeStrand) {
  const unsigned strands = scribe.random.oneIn(4) ? 1 : count;
  for (unsigned written = 0; written < strands; ++written) {
    writeStrand();
    if (scribe.random.oneIn(kStrandsPerHelper)) {
      writeHelperCalls(scribe);
    }
    // Were one strand's value returned, its poison would cost all the others the call.
    if (strands > 1) {
      scribe.closeScope(0);
      scribe.operands.startAfresh();
    }
  }
  scribe.writer.wantRows(RowRequest::kDefaultCount + (strands - 1) * kRowsPerStrand);
  scribe.finish();
}

} // namespace lockstep::generators
