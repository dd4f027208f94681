#include "oracle/reference/interleavings/source_automaton.h"

#include "backend/ir/try.h"
#include "oracle/reference/interleavings/state_graph.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kMaxStepsBetweenStops = 100'000;

} // namespace

Accepted<uint32_t> SourceAutomaton::start(const Call &call) {
  Stop stop{first_};
  stop.thread = LOCKSTEP_TRY(runner_.start(stop.world, call));
  return intern(std::move(stop), {});
}

const SourceAutomaton::Passage &SourceAutomaton::pass(uint32_t from, ValueNumber read,
                                                      bool failsSpuriously) {
  const auto [entry, isNew] = passages_.try_emplace({from, read, failsSpuriously});
  Passage &passage = entry->second;
  if (!isNew) {
    return passage;
  }
  Stop next = stops_[from];
  const Instruction &instruction = nextOf(next.thread);
  const std::optional<GlobalAccess> access = std::exchange(next.access, std::nullopt);
  if (access && access->reads) {
    std::ranges::copy(values_[read], runner_.cellsAt(next.world, access->location).begin());
  }
  const Accepted<> ran = failsSpuriously
                             ? runner_.failSpuriously(next.world, next.thread, access->location)
                             : runner_.run(next.world, next.thread, 1);
  const bool fails = ran && instruction.computation.op == Operation::CmpXchg &&
                     !ThreadRunner::hasExchanged(next.thread, instruction);
  passage.ordering = fails ? instruction.failureOrdering : instruction.ordering;
  if (ran && access && access->writes && !fails) {
    passage.written = numberOf(runner_.cellsAt(next.world, access->location));
  }
  passage.stop = intern(std::move(next), ran);
  return passage;
}

Accepted<> SourceAutomaton::runToStop(Stop &stop) {
  for (uint64_t steps = 0; !stop.thread.hasEnded(); ++steps) {
    stop.access = LOCKSTEP_TRY(runner_.nextAccess(stop.world.memory, stop.thread));
    if (stop.access || nextOf(stop.thread).computation.op == Operation::Fence) {
      break;
    }
    if (steps == kMaxStepsBetweenStops) {
      return rejectRace(Rejection::Kind::LimitExceeded, "a thread runs too long on its own");
    }
    LOCKSTEP_TRY(runner_.run(stop.world, stop.thread, 1));
  }
  return {};
}

uint32_t SourceAutomaton::intern(Stop stop, const Accepted<> &soFar) {
  std::string key;
  if (const Accepted<> ran = soFar ? runToStop(stop) : soFar; !ran) {
    stop.rejection = ran.error();
    key = "rejected: " + ran.error().message;
  } else {
    appendKey(key, stop.thread.function.index);
    ThreadRunner::appendKeyOf(key, stop.world, stop.thread);
  }
  const auto [entry, isNew] = stopNumbers_.try_emplace(key, static_cast<uint32_t>(stops_.size()));
  if (isNew) {
    stops_.push_back(std::move(stop));
  }
  return entry->second;
}

bool SourceAutomaton::writesElsewhereAfter(uint32_t from) const {
  llvm::SmallSetVector<uint32_t, 8> reached;
  reached.insert(from);
  for (size_t index = 0; index < reached.size(); ++index) {
    const uint32_t number = reached[index];
    for (auto each = passages_.lower_bound({number, 0, false});
         each != passages_.end() && std::get<0>(each->first) == number; ++each) {
      if (each->second.written &&
          stops_[number].access->location != stops_[from].access->location) {
        return true;
      }
      reached.insert(each->second.stop);
    }
  }
  return false;
}

SourceAutomaton::ValueNumber SourceAutomaton::numberOf(std::span<const Cell> cells) {
  const auto found =
      llvm::find_if(values_, [&](const auto &each) { return std::ranges::equal(each, cells); });
  const auto number = static_cast<ValueNumber>(found - values_.begin());
  if (found == values_.end()) {
    values_.emplace_back(cells.begin(), cells.end());
  }
  return number;
}

SourceAutomaton::ValueNumber SourceAutomaton::initialValueOf(const Location &location) {
  return numberOf(runner_.cellsAt(first_, location));
}

Pattern SourceAutomaton::memoryWith(std::span<const Location> locations,
                                    std::span<const ValueNumber> values) {
  World world = first_;
  for (const auto [location, value] : llvm::zip(locations, values)) {
    std::ranges::copy(values_[value], runner_.cellsAt(world, location).begin());
  }
  Pattern pattern;
  world.memory.writePatternOfGlobals(pattern);
  return pattern;
}

} // namespace lockstep::oracle
