// What happens when a call that has promised something of memory begins, and when it returns.

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/memory/watches.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// Views that memory may hold stay to the end of the run.
constexpr size_t kMaxViews = 1U << 23U;

} // namespace

void Watches::Watch::noteWrite(const Touched &touched) {
  const auto offset = static_cast<uint64_t>(touched.pointer.bits);
  auto &[begin, end] = written.try_emplace(touched.pointer.object, offset, offset).first->second;
  begin = std::min(begin, offset);
  end = std::max(end, offset + touched.size);
}

Checked<> Watches::begin(Memory &memory, const CallPromise &promise, uint32_t birth,
                         std::span<Lane> pointers) {
  std::vector<View> &views = memory.views();
  if (views.size() > kMaxViews) {
    return beyondLimit("more pointer arguments have been stored than can be followed");
  }
  Watch &watch = watches_.emplace_back();
  watch.promise = &promise;
  watch.birth = birth;
  watch.firstView = static_cast<uint32_t>(views.size());
  for (Lane &pointer : pointers) {
    const bool isFollowed = pointer.object != 0 && pointer.tag != kAnyView;
    const ir::SignedBits offset = ir::asSigned(pointer.bits, memory.model().addressBits);
    views.push_back(isFollowed ? View{pointer.object, pointer.tag, static_cast<int64_t>(offset)}
                               : View{});
    if (isFollowed) {
      pointer.tag = static_cast<uint32_t>(views.size() - 1);
    }
  }
  memory.setWatches(this);
  return {};
}

/// `captures(none)`: the caller must not find the pointer in its memory.
Checked<> Watches::checkNotKept(Memory &memory, const Watch &watch) {
  for (const auto &[id, range] : watch.written) {
    const Object *object = memory.find(id);
    if (object == nullptr || object->dead) {
      continue;
    }
    memory.charge(range.second - range.first);
    for (const Cell cell : std::span(object->cells).first(range.second).subspan(range.first)) {
      const bool isView = cell.isAddress() && (cell.holder() & Cell::kIsView) != 0;
      uint32_t view = isView ? cell.holder() & ~Cell::kIsView : 0;
      const uint32_t basis = watch.basis(memory, view);
      if (basis != 0 && watch.promise->pointers[basis - 1].kept == Capture::Nothing) {
        return undefined("it leaves an argument in memory, though captures(...) rules that out");
      }
    }
  }
  return {};
}

/// `initializes` and `dead_on_return` overwrite what they cover.
Checked<> Watches::finishPointer(Memory &memory, Watch &watch, uint32_t number) {
  const PointerPromise &promise = watch.promise->pointers[number - 1];
  View &view = memory.views()[watch.firstView + number - 1];
  view.left = promise.kept;
  const auto overwrite = [&](int64_t offset, Cell cell) -> Checked<> {
    const Lane pointer = memory.pointerTo(view.object, offset);
    *LOCKSTEP_TRY(memory.access(pointer, 1, 1, Access::Write)) = cell;
    return {};
  };
  if (memory.find(view.object) == nullptr) {
    return {};
  }
  for (const auto &[begin, end] : promise.initialises) {
    for (int64_t offset = view.offset + begin; offset < view.offset + end; ++offset) {
      if (!watch.stateOf(number, view.object, static_cast<uint32_t>(offset)).writtenThrough) {
        LOCKSTEP_TRY(overwrite(offset, Cell::unknown(Doubt::Uninitialised)));
      }
    }
  }
  if (!promise.deadOnReturn) {
    return {};
  }
  for (const auto &[key, state] : watch.bytes) {
    if (key.first == number && state.writtenThrough) {
      LOCKSTEP_TRY(overwrite(static_cast<uint32_t>(key.second), Cell::poison(Doubt::DeadMemory)));
    }
  }
  return {};
}

/// `captures(ret: ...)`, and `noalias` on the result.
Checked<> Watches::handBack(Memory &memory, const Watch &watch, Lane &result) {
  if (result.object == 0) {
    // Such an address may be an old object's, as it is in an output, where objects have places.
    const bool isUnknown = memory.choices() == Choices::LeftOpen && result.unspecified != 0 &&
                           !result.isUndefOrPoison();
    return watch.promise->freshResult && isUnknown
               ? undefined("the result is noalias, and is not known to be newly allocated")
               : Checked<>();
  }
  const Object *object = memory.find(result.object);
  if (watch.promise->freshResult && object != nullptr && object->birth <= watch.birth) {
    return undefinedAt("the result is noalias, and is not newly allocated", result);
  }
  uint32_t view = result.tag;
  const uint32_t basis = watch.basis(memory, view);
  if (basis == 0) {
    return {};
  }
  const Capture returned = watch.promise->pointers[basis - 1].returned;
  if (returned == Capture::Nothing) {
    return undefined("it returns an argument, though captures(...) rules that out");
  }
  std::vector<View> &views = memory.views();
  result.tag = views[view].parent;
  if (returned != Capture::Everything) {
    views.push_back({.object = result.object, .parent = result.tag, .left = returned});
    result.tag = static_cast<uint32_t>(views.size() - 1);
  }
  return {};
}

Checked<> Watches::end(Memory &memory, std::span<Lane> results) {
  Watch watch = std::move(watches_.back());
  watches_.pop_back();
  const size_t count = watch.promise->pointers.size();
  // The overwriting is no access of the program's.
  memory.setWatches(nullptr);
  for (uint32_t number = 1; number <= count; ++number) {
    LOCKSTEP_TRY(finishPointer(memory, watch, number));
  }
  memory.setWatches(isEmpty() ? nullptr : this);
  LOCKSTEP_TRY(checkNotKept(memory, watch));
  for (Lane &result : results) {
    LOCKSTEP_TRY(handBack(memory, watch, result));
  }
  std::vector<View> &views = memory.views();
  if (views.size() == watch.firstView + count &&
      std::ranges::none_of(std::span(views).last(count), &View::stored)) {
    views.resize(watch.firstView);
  }
  return {};
}

} // namespace lockstep::oracle
