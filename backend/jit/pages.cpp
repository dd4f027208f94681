#include "backend/jit/pages.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"

namespace lockstep::jit {

Result<void> Pages::reserve(const BySection<uint32_t> &sizes) {
  BySection<size_t> offsets;
  size_t end = kPageSize;
  for (const Section section : driver::kSections) {
    sizes_[section] = ir::alignUp(sizes[section], kPageSize);
    offsets[section] = end;
    end += sizes_[section] + (sizes_[section] != 0 ? kPageSize : 0);
  }
  mapping_ = LOCKSTEP_TRY(Mapping::reserve(end));
  for (const Section section : driver::kSections) {
    places_.addresses[section] = mapping_.data() + offsets[section];
  }
  places_.writable = places_.addresses;
  return protect(pagesOf(Section::Variables), Access::ReadWrite);
}

Result<Pages> Pages::createPrivate(const BySection<uint32_t> &sizes) {
  Pages pages;
  LOCKSTEP_TRY(pages.reserve(sizes));
  LOCKSTEP_TRY(protect(pages.pagesOf(Section::Constants), Access::ReadWrite));
  LOCKSTEP_TRY(protect(pages.pagesOf(Section::Code), Access::ReadWrite));
  return pages;
}

Result<Pages> Pages::createShared(const BySection<uint32_t> &sizes) {
  Pages pages;
  LOCKSTEP_TRY(pages.reserve(sizes));
  pages.writable_ = LOCKSTEP_TRY(
      Mapping::createShared(pages.sizes_[Section::Constants] + pages.sizes_[Section::Code]));
  uint8_t *next = pages.writable_.data();
  for (const Section section : {Section::Constants, Section::Code}) {
    LOCKSTEP_TRY(showAt({next, pages.sizes_[section]}, pages.places_.addresses[section]));
    pages.places_.writable[section] = next;
    next += pages.sizes_[section];
  }
  LOCKSTEP_TRY(pages.seal());
  return pages;
}

Result<void> Pages::seal() const {
  LOCKSTEP_TRY(protect(pagesOf(Section::Constants), Access::Read));
  return protect(pagesOf(Section::Code), Access::ReadExecute);
}

} // namespace lockstep::jit
