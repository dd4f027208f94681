#include "oracle/machine/threads/thread_automaton.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::oracle {
namespace {

/// Each holds a copy of the registers and the stack.
constexpr size_t kMaxPauses = 4000;

std::pair<uint32_t, uint32_t> boundsOfPiece(const SharedAccess &access, uint32_t piece) {
  return {piece == 0 ? 0 : access.pieceEnds[piece - 1], access.pieceEnds[piece]};
}

} // namespace

bool ThreadAutomaton::Stop::overlaps(const Stop &other) const {
  return std::ranges::find_first_of(positions, other.positions) != positions.end();
}

ThreadAutomaton::ThreadAutomaton(std::unique_ptr<Processor> processor, const OrderingRules &rules,
                                 uint64_t &stepsLeft)
    : processor_(std::move(processor)), rules_(rules), stepsLeft_(stepsLeft) {
  start_.stop = runToStop(start_);
}

const ThreadAutomaton::Transition &ThreadAutomaton::advance(uint32_t from,
                                                            const AccessBytes &read) {
  Node &node = nodes_[from];
  const auto [entry, isNew] = node.transitions.try_emplace(read);
  Transition &transition = entry->second;
  if (isNew) {
    ++transitionCount_;
    transition.failed = !node.stop.reads && !read.empty();
    transition.read = node.stop.reads ? read : AccessBytes();
    pass(node, transition);
  }
  return transition;
}

const ThreadAutomaton::Transition &ThreadAutomaton::fail(uint32_t from) {
  // A store reads nothing, so any byte tells this way from the other.
  return advance(from, {0});
}

void ThreadAutomaton::pass(const Node &node, Transition &transition) {
  const Pause &pause = *node.pause;
  const SharedAccess &access = pause.access;
  const bool isLastPiece = node.piece + 1 == access.pieceEnds.size();
  AccessBytes read = node.readSoFar;
  read.append(transition.read);
  transition.reserves = access.instruction->kind == MachineInstruction::Kind::LoadLinked;
  if (!node.stop.writes && !isLastPiece) {
    transition.stop = addPart(pause, true, node.piece + 1, std::move(read));
    return;
  }
  processor_->restore(pause.saved);
  stepsLeft_ -= stepsLeft_ != 0 ? 1 : 0;
  const std::optional<AccessBytes> written =
      processor_->stepShared(access, read, transition.failed);
  if (written && !node.stop.writes) {
    transition.reserves = access.instruction->isAtomicUpdate();
    transition.stop = addPart(pause, false, 0, std::move(read));
    return;
  }
  if (written) {
    const auto [begin, end] = boundsOfPiece(access, node.piece);
    transition.written.assign(written->begin() + begin, written->begin() + end);
    if (!isLastPiece) {
      transition.stop = addPart(pause, false, node.piece + 1, std::move(read));
      return;
    }
  }
  transition.instructions.push_back({access.instruction});
  transition.stop = runToStop(transition);
}

uint32_t ThreadAutomaton::addPart(const Pause &pause, bool reads, uint32_t piece,
                                  AccessBytes readSoFar) {
  const SharedAccess &access = pause.access;
  const MachineInstruction &instruction = *access.instruction;
  const bool isUpdate = instruction.isAtomicUpdate();
  const bool isSplit = isUpdate && !rules_.updatesAtOnce;
  Stop stop{.kind = Stop::Kind::Access,
            .instruction = &instruction,
            .reads = reads,
            .writes = !reads || (isUpdate && !isSplit),
            .acquire = instruction.acquire,
            .releases = instruction.releases};
  stop.needsReservation = stop.mayFail() || (isSplit && !reads);
  if (isSplit && reads) {
    stop.releases = false;
  } else if (isSplit && !instruction.releases) {
    // Only an update that does both keeps what follows behind its write.
    stop.acquire = Acquire::None;
  }
  const auto [begin, end] = boundsOfPiece(access, piece);
  stop.positions.assign(access.positions.begin() + begin, access.positions.begin() + end);
  stop.access = &access;
  stop.begin = begin;
  nodes_.push_back({std::move(stop), &pause, piece, std::move(readSoFar)});
  return static_cast<uint32_t>(nodes_.size() - 1);
}

uint32_t ThreadAutomaton::runToStop(Transition &transition) {
  using enum Stop::Kind;
  // Brent's way to find a cycle: compare with the state after the last power of two steps.
  constexpr size_t kFirstCheckpoint = 32;
  uint64_t checkpoint = 0;
  std::string checkpointKey;
  while (!processor_->hasEnded()) {
    if (stepsLeft_ == 0 || pauses_.size() == kMaxPauses) {
      return halt({.kind = Unknown, .reason = "it takes too many steps"});
    }
    if (processor_->nextAddress() == checkpoint && processor_->key() == checkpointKey) {
      return halt({.kind = Endless});
    }
    if (const size_t count = transition.instructions.size();
        count >= kFirstCheckpoint && std::has_single_bit(count)) {
      checkpoint = processor_->nextAddress();
      checkpointKey = processor_->key();
    }
    Processor::Next next = processor_->stepAlone();
    if (auto *access = std::get_if<SharedAccess>(&next)) {
      return pauseAt(std::move(*access));
    }
    if (auto *obstacle = std::get_if<Obstacle>(&next)) {
      return halt({.kind = obstacle->isFault ? Fault : Unknown, .reason = obstacle->reason});
    }
    --stepsLeft_;
    transition.instructions.push_back(std::get<RunInstruction>(next));
  }
  return halt({.kind = End, .results = processor_->results()});
}

uint32_t ThreadAutomaton::pauseAt(SharedAccess access) {
  const auto [entry, isNew] = numbers_.try_emplace(processor_->key());
  if (isNew) {
    const Pause &pause = pauses_.emplace_back(std::move(access), processor_->save());
    entry->second = addPart(pause, pause.access.reads, 0, {});
  }
  return entry->second;
}

uint32_t ThreadAutomaton::halt(Stop stop) {
  std::string key = fmt::format("halt {} {}", std::to_underlying(stop.kind), stop.reason);
  key.append(stop.results.begin(), stop.results.end());
  const auto [entry, isNew] = numbers_.try_emplace(key, static_cast<uint32_t>(nodes_.size()));
  if (isNew) {
    nodes_.push_back({std::move(stop)});
  }
  return entry->second;
}

} // namespace lockstep::oracle
