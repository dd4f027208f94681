#include "backend/ir/bits.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <algorithm>
#include <vector>

namespace lockstep::fuzz {
namespace {

/// The bytes of a global from `begin` on, as far as `kPiece`.
struct Piece {
  GlobalId global;
  size_t begin = 0;
};

constexpr size_t kPiece = 8;

std::span<uint8_t> bytesOf(Global &global, size_t begin) {
  return std::span(global.bytes).subspan(begin, std::min(kPiece, global.bytes.size() - begin));
}

std::vector<Piece> nonZeroPieces(const Module &module) {
  std::vector<Piece> pieces;
  for (const GlobalId id : ir::globalsOf(module)) {
    const std::vector<uint8_t> &bytes = module.global(id).bytes;
    for (size_t index = 0; index < bytes.size(); ++index) {
      const size_t begin = index - index % kPiece;
      if (bytes[index] != 0 &&
          (pieces.empty() || pieces.back().global != id || pieces.back().begin != begin)) {
        pieces.push_back({id, begin});
      }
    }
  }
  return pieces;
}

void halve(Global &global) {
  const size_t element = ir::naturalAlignment(global.element);
  const size_t size = ir::alignUp((global.bytes.size() + 1) / 2, element);
  global.bytes.resize(std::min(size, global.bytes.size()));
  std::erase_if(global.relocations, [&](const Relocation &relocation) {
    return relocation.position + kPtr.storeSize() > global.bytes.size();
  });
}

} // namespace

void shrinkGlobals(Search &search) {
  const auto list = [&] {
    std::vector<GlobalId> globals;
    for (const GlobalId id : ir::globalsOf(search.module())) {
      globals.push_back(id);
    }
    return globals;
  };
  oneByOne(search, list,
           [](oracle::Case &candidate, GlobalId id) { halve(candidate.module.global(id)); });
  oneByOne(search, list, [](oracle::Case &candidate, GlobalId id) {
    candidate.module.global(id).relocations.clear();
  });
  inChunks(
      search, [&] { return nonZeroPieces(search.module()); },
      [](oracle::Case &candidate, std::span<const Piece> chunk) {
        for (const auto [id, begin] : chunk) {
          std::ranges::fill(bytesOf(candidate.module.global(id), begin), 0);
        }
      });
}

} // namespace lockstep::fuzz
