#include "oracle/reference/program/program.h"

#include "backend/ir/body.h"

namespace lockstep::oracle {

Lane Program::add(Memory &memory, Symbol symbol) {
  if (symbol.region == Region::Function) {
    symbol.routine = static_cast<uint32_t>(routines_.size());
    routines_.push_back({.name = symbol.name, .number = symbol.routine});
  }
  const Lane address = memory.addSymbol(symbol);
  if (symbol.id.global) {
    objects_[symbol.id.global.index] = address.object;
  } else if (symbol.id.function) {
    objects_[outline_.globalCount() + symbol.id.function.index] = address.object;
  }
  return address;
}

void Program::keepAsInitial(Memory &memory) const {
  std::vector<Memory::Compared> compared;
  for (const GlobalId id : ir::globalsOf(outline_)) {
    if (const Global &global = outline_.global(id); !global.constant) {
      const auto size = static_cast<uint32_t>(global.bytes.size());
      const Object *object = memory.find(objectOf(id));
      compared.push_back(
          {object != nullptr && object->cells.size() == size ? object->id : 0, size});
    }
  }
  memory.keepAsInitial(std::move(compared));
}

} // namespace lockstep::oracle
