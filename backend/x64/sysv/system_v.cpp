#include "backend/x64/sysv/system_v.h"

#include "backend/ir/bits.h"
#include "backend/x64/sysv/places.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace lockstep::x64 {
namespace {

using namespace codegen::legalizer;

constexpr uint32_t kUnlisted = std::numeric_limits<uint32_t>::max();

/// Wide values are extended before they are cut up, so their parts need no attribute.
Param partOf(Param param, Parts parts) {
  param.type = parts.type;
  if (parts.count > 1) {
    param.extension = Extension::None;
  }
  return param;
}

/// Follows LLVM's assignment of parameters. It is that of System V, part by part, except that an
/// i128 is never divided: it goes on the stack, aligned to 16, and may leave a register for a later
/// parameter. To get the same from plain System V, the parameters in registers are listed first,
/// and the gaps are padded.
class Assignment {
public:
  struct Entry {
    Param param;
    uint32_t part = kUnlisted;
  };

  void addHidden(const Param &param) { assign({param}); }

  void add(const Param &param) {
    const Parts parts = passedPartsOf(param.type);
    const bool spillsWhole = param.type == kI128 && integers_ + 2 > kGeneralArguments.size();
    if (spillsWhole && stackSize_ % kRegisterBytes != 0) {
      push({kI64}, kWordBytes, kWordBytes);
    }
    for (unsigned index = 0; index < parts.count; ++index) {
      const Entry entry{partOf(param, parts), partCount_++};
      if (spillsWhole) {
        push(entry, kWordBytes, kWordBytes);
      } else {
        assign(entry);
      }
    }
    needsReordering_ = needsReordering_ || spillsWhole;
  }

  std::vector<Param> finish(Convention &convention) {
    if (needsReordering_) {
      if (integers_ < kGeneralArguments.size()) {
        convention.spareRegister = static_cast<uint32_t>(inRegisters_.size());
        inRegisters_.push_back({kI64});
      }
      inOrder_ = std::move(inRegisters_);
      inOrder_.insert(inOrder_.end(), onStack_.begin(), onStack_.end());
    }
    std::vector<Param> params;
    convention.places.resize(partCount_);
    for (const Entry &entry : inOrder_) {
      if (entry.part != kUnlisted) {
        convention.places[entry.part] = static_cast<uint32_t>(params.size());
      }
      params.push_back(entry.param);
    }
    return params;
  }

private:
  void assign(const Entry &entry) {
    inOrder_.push_back(entry);
    const Param &param = entry.param;
    if (param.passing == Passing::ByValue) {
      push(entry, param.size, std::max<unsigned>(param.alignment, kWordBytes));
      return;
    }
    const bool inVector = param.type.isVector() || param.type.isFloat();
    unsigned &used = inVector ? vectors_ : integers_;
    if (used < (inVector ? kVectorArguments.size() : kGeneralArguments.size())) {
      ++used;
      inRegisters_.push_back(entry);
      return;
    }
    const unsigned size = param.type.isVector() ? kRegisterBytes : kWordBytes;
    push(entry, size, size);
  }

  void push(const Entry &entry, uint32_t size, unsigned alignment) {
    stackSize_ = ir::alignUp(stackSize_, alignment) + ir::alignUp(size, kWordBytes);
    onStack_.push_back(entry);
  }

  std::vector<Entry> inOrder_;
  std::vector<Entry> inRegisters_;
  std::vector<Entry> onStack_;
  unsigned integers_ = 0;
  unsigned vectors_ = 0;
  uint64_t stackSize_ = 0;
  uint32_t partCount_ = 0;
  bool needsReordering_ = false;
};

} // namespace

const SystemV &SystemV::get() {
  static const SystemV convention;
  return convention;
}

Convention SystemV::describe(Module &module, SignatureId signature) const {
  Convention convention{.original = module.signature(signature)};
  Signature legal{.variadic = convention.original.variadic};
  for (const Param &result : convention.original.results) {
    const Parts parts = passedPartsOf(result.type);
    legal.results.insert(legal.results.end(), parts.count, partOf(result, parts));
  }

  Assignment assignment;
  convention.returnsInMemory = legal.results.size() > 2;
  if (convention.returnsInMemory) {
    legal.results = {kPtr};
    assignment.addHidden(kPtr);
  }
  for (const Param &param : convention.original.params) {
    assignment.add(param);
  }
  legal.params = assignment.finish(convention);
  convention.legalParamCount = static_cast<uint32_t>(legal.params.size());
  convention.legal = module.addSignature(legal);
  return convention;
}

} // namespace lockstep::x64
