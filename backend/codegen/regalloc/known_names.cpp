#include "backend/codegen/regalloc/known_names.h"

#include <algorithm>
#include <iterator>
#include <span>

namespace lockstep::codegen {

KnownNames::KnownNames(uint32_t blocks, Cell cells)
    : entries_(blocks), meetings_((cells + kPageSize - 1) / kPageSize),
      cells_(meetings_.size() * kPageSize) {
  entries_.front().emplace(meetings_.size());
}

void KnownNames::enter(uint32_t block) {
  pages_ = *entries_[block];
  isOpen_.assign(pages_.size(), false);
}

void KnownNames::touch(Cell cell) {
  if (const uint32_t page = cell / kPageSize; !isOpen_[page]) {
    isOpen_[page] = true;
    for (Names &names : std::span(cells_).subspan(size_t{page} * kPageSize, kPageSize)) {
      names.clear();
    }
    if (pages_[page]) {
      for (const auto &[holder, value] : *pages_[page]) {
        cells_[holder].push_back(value);
      }
    }
  }
}

KnownNames::Page KnownNames::pack(uint32_t page, const Crossing &cross) {
  Facts facts;
  for (Cell cell = page * kPageSize; cell < (page + 1) * kPageSize; ++cell) {
    if (cells_[cell].empty()) {
      continue;
    }
    crossing_ = cells_[cell];
    cross(cell, crossing_);
    std::ranges::sort(crossing_);
    for (const VReg value : crossing_) {
      facts.emplace_back(cell, value);
    }
  }
  if (pages_[page] && *pages_[page] == facts) {
    return pages_[page];
  }
  return facts.empty() ? nullptr : std::make_shared<const Facts>(std::move(facts));
}

const KnownNames::Page &KnownNames::meet(uint32_t page, const Page &known, const Page &arriving) {
  Meeting &last = meetings_[page];
  if (last.known != known || last.arriving != arriving) {
    Facts common;
    std::ranges::set_intersection(*known, *arriving, std::back_inserter(common));
    last = {known, arriving, common.size() == known->size() ? known : arriving};
    if (common.size() != last.common->size()) {
      last.common = std::make_shared<const Facts>(std::move(common));
    }
  }
  return last.common;
}

bool KnownNames::flowInto(uint32_t block, const Crossing &cross) {
  const bool isFirst = !entries_[block];
  Pages &known = isFirst ? entries_[block].emplace(pages_.size()) : *entries_[block];
  bool changed = isFirst;
  for (uint32_t page = 0; page < known.size(); ++page) {
    const Page packed = isOpen_[page] ? pack(page, cross) : nullptr;
    const Page &arriving = isOpen_[page] ? packed : pages_[page];
    if (arriving == known[page] || (!isFirst && !known[page])) {
      continue;
    }
    const Page &common = isFirst || !arriving ? arriving : meet(page, known[page], arriving);
    if (common != known[page]) {
      known[page] = common;
      changed = true;
    }
  }
  return changed;
}

} // namespace lockstep::codegen
