#include "backend/codegen/regalloc/scan.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

// The part of the scan that decides where spilled values are stored, and in which slots.
namespace lockstep::codegen {
namespace {

struct SlotRequest {
  uint8_t size;
  uint32_t start;
  uint32_t end;
  VReg value;
};

/// Slots of one size are shared by values whose lifetimes do not meet.
void packSlots(ScratchVector<SlotRequest> &requests, Allocation &allocation) {
  // The widest come first, which aligns every slot to its size.
  std::ranges::sort(requests, {}, [](const SlotRequest &request) {
    return std::tuple(-request.size, request.start, request.value);
  });
  using EndAndOffset = std::pair<uint32_t, uint32_t>;
  std::priority_queue<EndAndOffset, ScratchVector<EndAndOffset>, std::greater<>> slots;
  uint8_t size = 0;
  for (const SlotRequest &request : requests) {
    if (std::exchange(size, request.size) != request.size) {
      slots = {};
    }
    uint32_t offset = allocation.spillBytes;
    if (!slots.empty() && slots.top().first < request.start) {
      offset = slots.top().second;
      slots.pop();
    } else {
      allocation.spillBytes += size;
    }
    slots.emplace(request.end, offset);
    allocation.slotOffsets[request.value.index] = offset;
  }
}

} // namespace

/// A value never changes, so one store after its definition can replace all those at evictions.
bool Scan::isStoredAtDefinition(VReg value) {
  return state(value).definedIn == kNoRegister ||
         state(value).evictionWeight >= function_.blocks[liveness_.lifetime(value).block].weight;
}

/// By position and then by phase, and otherwise as they were made: a counting sort.
ScratchVector<Edit> Scan::editsInOrder() const {
  constexpr size_t kPhases = std::to_underlying(Phase::LeavingBlock) + 1;
  const auto rank = [](const PendingEdit &pending) {
    return pending.edit.position * kPhases + std::to_underlying(pending.phase);
  };
  ScratchVector<Edit> ordered(edits_.size());
  if (std::ranges::is_sorted(edits_, {}, rank)) {
    std::ranges::transform(edits_, ordered.begin(), &PendingEdit::edit);
    return ordered;
  }
  ScratchVector<uint32_t> starts((function_.instructions.size() + 1) * kPhases + 1);
  for (const PendingEdit &pending : edits_) {
    ++starts[rank(pending) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const PendingEdit &pending : edits_) {
    ordered[starts[rank(pending)]++] = pending.edit;
  }
  return ordered;
}

void Scan::placeStores(Allocation &allocation) {
  std::erase_if(edits_, [&](const PendingEdit &pending) {
    return pending.isEviction && isStoredAtDefinition(pending.edit.move.to.value());
  });
  for (VReg value{0}; value.index < values_.size(); ++value.index) {
    const Register reg = state(value).definedIn;
    if (state(value).evictionWeight != 0 && reg != kNoRegister && isStoredAtDefinition(value)) {
      addEdit(liveness_.lifetime(value).definition + 1, Phase::AfterDefinition,
              {Location::homeOf(value), Location::in(reg)});
    }
  }

  allocation.edits = editsInOrder();
  for (const Edit &edit : allocation.edits) {
    for (const Location location : {edit.move.to, edit.move.from}) {
      if (!location.isRegister()) {
        state(location.value()).needsSlot = true;
      }
    }
  }
}

void Scan::assignSlots(Allocation &allocation) {
  ScratchVector<SlotRequest> requests;
  for (VReg value{0}; value.index < values_.size(); ++value.index) {
    const VRegInfo &info = function_.info(value);
    if (!state(value).needsSlot || info.home != Home::Slot) {
      continue;
    }
    const Liveness::Lifetime &lifetime = liveness_.lifetime(value);
    SlotRequest request{info.size, lifetime.definition, lifetime.end, value};
    if (std::ranges::find(parking_, value) != parking_.end()) {
      request.end = Liveness::kNever;
    } else if (lifetime.definition == function_.blocks[lifetime.block].first) {
      // A parameter's slot is written by the jumps to its block.
      const auto predecessors = function_.predecessors(lifetime.block);
      request.start = function_.blocks[predecessors.front()].last;
      request.end = std::max(request.end, function_.blocks[predecessors.back()].last);
    }
    requests.push_back(request);
  }
  if (!requests.empty()) {
    allocation.slotOffsets.resize(values_.size());
    packSlots(requests, allocation);
  }
}

} // namespace lockstep::codegen
