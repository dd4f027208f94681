// The checks that each access makes within a call that has promised something of memory.

#include "oracle/reference/memory/watches.h"

#include "backend/ir/try.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// What keeping track of one byte costs, in bytes that are copied.
constexpr uint64_t kWatchCost = 8;

bool initialises(const PointerPromise &promise, int64_t offset) {
  return std::ranges::any_of(promise.initialises, [&](const auto &range) {
    return range.first <= offset && offset < range.second;
  });
}

} // namespace

uint32_t Watches::Watch::basis(const Memory &memory, uint32_t &view) const {
  while (view >= firstView + promise->pointers.size()) {
    view = memory.views()[view].parent;
  }
  return view >= firstView ? view - firstView + 1 : 0;
}

/// `memory(...)`, `speculatable`, and `readnone`, `readonly` and `writeonly` on an argument.
Checked<> Watches::checkEffects(const Memory &memory, Watch &watch, uint32_t basis,
                                const Touched &touched, Unwritten &unwritten) {
  const CallPromise &promise = *watch.promise;
  // A `byval` copy is the caller's by the LangRef, yet no caller can see a write to it.
  if (basis != 0 && promise.pointers[basis - 1].isCopy &&
      (touched.access == Access::Read || memory.choices() == Choices::Made)) {
    return {};
  }
  const Effects own = basis != 0 ? promise.pointers[basis - 1].effects : Effects{};
  const Effects located = basis != 0 ? promise.arguments : promise.other;
  const bool isWrite = touched.access == Access::Write;
  const Lane &pointer = touched.pointer;
  if (isWrite && !own.writes) {
    return undefinedAt("it writes through an argument that is readonly or readnone", pointer);
  }
  if (isWrite && (!located.writes || promise.speculatable)) {
    return undefinedAt("it writes memory that memory(...) or speculatable rules out", pointer);
  }
  if ((own.reads && located.reads) || memory.find(pointer.object)->readOnly) {
    return {};
  }
  if (!own.reads && !own.writes) {
    return undefinedAt("it reads through an argument that is readnone", pointer);
  }
  // The LangRef leaves open whether this is undefined or only poison. Each side gets the benefit.
  if (!located.writes && memory.choices() == Choices::LeftOpen) {
    return undefinedAt("it reads memory that memory(...) rules out", pointer);
  }
  for (uint64_t place = 0; place < touched.size; ++place) {
    ByteState &state = watch.stateOf(0, pointer.object, pointer.bits + place);
    state.written |= isWrite;
    if (!state.written) {
      unwritten.push_back(place);
    }
  }
  return {};
}

/// `noalias`, `initializes` and `dead_on_return`.
Checked<> Watches::checkPointer(const Memory &memory, Watch &watch, uint32_t number, bool isBasis,
                                const Touched &touched, Unwritten &unwritten) {
  const PointerPromise &promise = watch.promise->pointers[number - 1];
  const View &view = memory.views()[watch.firstView + number - 1];
  const bool isTracked =
      promise.noAlias || (isBasis && (promise.deadOnReturn || !promise.initialises.empty()));
  if (!isTracked || view.object != touched.pointer.object) {
    return {};
  }
  const bool isWrite = touched.access == Access::Write;
  for (uint64_t place = 0; place < touched.size; ++place) {
    const auto offset = static_cast<int64_t>(touched.pointer.bits + place);
    ByteState &state = watch.stateOf(number, view.object, offset);
    if (isBasis && !state.writtenThrough && initialises(promise, offset - view.offset)) {
      if (!isWrite) {
        unwritten.push_back(place);
      } else if (touched.use.isVolatile || touched.use.isAtomic) {
        return undefinedAt("a volatile or atomic write comes first under initializes",
                           touched.pointer);
      }
    }
    (isBasis ? state.through : state.otherwise) = true;
    state.written |= isWrite;
    state.writtenThrough |= isWrite && isBasis;
    if (promise.noAlias && state.through && state.otherwise && state.written) {
      return undefinedAt("memory that changes is accessed through a noalias argument and "
                         "through another pointer",
                         touched.pointer);
    }
  }
  return {};
}

ScopeLog &Watches::scopesAround(size_t position) {
  while (!watches_[position].promise->holdsScopes) {
    --position;
  }
  return watches_[position].scopes;
}

void Watches::declareScope(uint32_t scope) { scopesAround(watches_.size() - 1).declare(scope); }

Checked<Watches::Unwritten> Watches::noteAccess(Memory &memory, const Touched &touched) {
  Unwritten unwritten;
  if (touched.use.synchronises) {
    const Object *object = memory.find(touched.pointer.object);
    LOCKSTEP_TRY(checkMaySynchronise(object != nullptr ? object->birth : 0));
  }
  const Symbol *symbol = memory.symbolAt(touched.pointer.object);
  if (touched.size == 0 || touched.pointer.tag == kAnyView ||
      (symbol != nullptr && symbol->isOutside)) {
    return unwritten;
  }
  const uint32_t birth = memory.find(touched.pointer.object)->birth;
  uint32_t view = touched.pointer.tag;
  // What a call allocates is its own affair, and that of all the calls around it.
  for (size_t count = watches_.size(); count != 0 && watches_[count - 1].birth >= birth; --count) {
    const size_t position = count - 1;
    Watch &watch = watches_[position];
    const CallPromise &promise = *watch.promise;
    memory.charge(touched.size * kWatchCost);
    const uint32_t basis = watch.basis(memory, view);
    LOCKSTEP_TRY(checkEffects(memory, watch, basis, touched, unwritten));
    bool mayKeep = true;
    for (uint32_t number = 1; number <= promise.pointers.size(); ++number) {
      LOCKSTEP_TRY(checkPointer(memory, watch, number, number == basis, touched, unwritten));
      mayKeep &= promise.pointers[number - 1].kept != Capture::Nothing;
    }
    if (!mayKeep && touched.access == Access::Write) {
      watch.noteWrite(touched);
    }
    if ((!promise.scopes.empty() || !promise.apart.empty()) &&
        !scopesAround(position).add(promise, touched.pointer, touched.size, touched.access)) {
      return undefinedAt("it aliases an access that !noalias and !alias.scope say it does not",
                         touched.pointer);
    }
  }
  return unwritten;
}

Checked<> Watches::checkMayFree(const Memory &memory, const Lane &pointer) const {
  const uint32_t birth = memory.find(pointer.object)->birth;
  uint32_t view = pointer.tag;
  for (const Watch &watch : llvm::reverse(watches_)) {
    const uint32_t basis = watch.basis(memory, view);
    if (watch.birth >= birth &&
        (watch.promise->noFree || (basis != 0 && watch.promise->pointers[basis - 1].noFree))) {
      return undefinedAt("it frees memory under nofree", pointer);
    }
  }
  return {};
}

Checked<> Watches::checkMayHaveEffect() const {
  const bool isRuledOut = std::ranges::any_of(watches_, [](const Watch &watch) {
    const CallPromise &promise = *watch.promise;
    return !promise.ofDeclaration &&
           (promise.speculatable || (!promise.inaccessible.writes && !promise.other.writes));
  });
  return isRuledOut ? undefined("it has an effect that memory(...) or speculatable rules out")
                    : Checked<>();
}

Checked<> Watches::checkMaySynchronise(uint32_t birth) const {
  const bool isRuledOut = std::ranges::any_of(
      watches_, [&](const Watch &watch) { return watch.promise->noSync && watch.birth >= birth; });
  return isRuledOut ? undefined("it synchronises under nosync") : Checked<>();
}

bool Watches::isSpeculating() const {
  return std::ranges::any_of(watches_,
                             [](const Watch &watch) { return watch.promise->speculatable; });
}

} // namespace lockstep::oracle
