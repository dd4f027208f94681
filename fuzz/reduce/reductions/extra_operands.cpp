#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <vector>

namespace lockstep::fuzz {
namespace {

struct Operand {
  Site instruction;
  size_t position = 0;
};

/// How many operands an instruction cannot do without.
size_t requiredOperands(const Module &module, const ir::Body &body, Value instruction) {
  switch (ir::shapeOf(body.op(instruction))) {
  case ir::Shape::Guard:
    return 2;
  case ir::Shape::ExitCall:
    return 1;
  case ir::Shape::Call:
    return 1 + module.signature(SignatureId{body.immediate(instruction)}).params.size();
  default:
    return body.operands(instruction).size();
  }
}

std::vector<Operand> extraOperands(const Module &module) {
  std::vector<Operand> extras;
  for (const Site site : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(site.function);
    const size_t count = body.operands(site.value).size();
    for (size_t position = requiredOperands(module, body, site.value); position < count;
         ++position) {
      extras.push_back({site, position});
    }
  }
  return extras;
}

} // namespace

void removeExtraOperands(Search &search) {
  inChunks(
      search, [&] { return extraOperands(search.module()); },
      [](oracle::Case &candidate, std::span<const Operand> chunk) {
        for (size_t index = chunk.size(); index-- > 0;) {
          const auto [site, position] = chunk[index];
          ir::Body &body = candidate.module.body(site.function);
          const auto old = body.operands(site.value);
          std::vector<Value> operands(old.begin(), old.end());
          operands.erase(operands.begin() + static_cast<ptrdiff_t>(position));
          body.setOperands(site.value, operands);
        }
      });
}

} // namespace lockstep::fuzz
