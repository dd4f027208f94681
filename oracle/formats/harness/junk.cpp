#include "oracle/formats/harness/junk.h"

#include "backend/ir/bits.h"
#include "oracle/case/layout.h"

#include <llvm/ADT/STLExtras.h>

namespace lockstep::oracle {

Call withoutJunk(Call call, const JunkFreeTypes &types) {
  for (Datum &argument : call.arguments) {
    argument.type = llvm::is_contained(types.arguments, argument.type) ? kI64 : argument.type;
  }
  return call;
}

void clearJunk(Bytes &image, std::span<const Type> results, const JunkFreeTypes &types) {
  uint32_t position = 0;
  for (const Type type : results) {
    const uint32_t size = ir::unpackedSize(type);
    if (llvm::is_contained(types.results, type)) {
      writeBits(image, position, size, readBits(image, position, size) & ir::lowMask(type.bits()));
    }
    position += size;
  }
}

} // namespace lockstep::oracle
