#include "oracle/reference/memory/scope_log.h"

namespace lockstep::oracle {

/// Whether, in some domain, `other` lists all the scopes of `scoped`.
bool ScopeLog::isApart(const CallPromise &scoped, const CallPromise &other, uint32_t since) const {
  return llvm::any_of(scoped.scopes, [&](const AliasScope &inDomain) {
    return llvm::all_of(scoped.scopes, [&](const AliasScope &scope) {
      return scope.domain != inDomain.domain ||
             (llvm::is_contained(other.apart, scope) && declared_.lookup(scope.scope) <= since);
    });
  });
}

bool ScopeLog::add(const CallPromise &site, const Lane &pointer, uint64_t size, Access access) {
  for (uint64_t place = 0; place < size; ++place) {
    auto &entries = bytes_[uint64_t{pointer.object} << 32U | (pointer.bits + place)];
    bool isListed = false;
    for (Entry &entry : entries) {
      if ((access == Access::Write || entry.access == Access::Write) &&
          (isApart(site, *entry.site, entry.time) || isApart(*entry.site, site, entry.time))) {
        return false;
      }
      if (entry.site == &site && entry.access == access) {
        entry.time = now_;
        isListed = true;
      }
    }
    if (!isListed) {
      entries.push_back({&site, access, now_});
    }
  }
  return true;
}

} // namespace lockstep::oracle
