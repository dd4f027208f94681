#include "oracle/machine/threads/store_buffers.h"

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

using Stop = ThreadAutomaton::Stop;
using Piece = StoreBufferMachine::Piece;

/// A thread with this many stores in flight waits, so that a loop that stores has finitely many
/// states. That can hide a behaviour, but never makes one up.
constexpr size_t kBufferSize = 4;

uint8_t readThrough(const std::vector<Piece> &buffer, const Bytes &memory, uint32_t position) {
  uint8_t value = memory[position];
  for (const Piece &store : buffer) {
    if (const auto found = std::ranges::find(store.positions, position);
        found != store.positions.end()) {
      value = store.bytes[static_cast<size_t>(found - store.positions.begin())];
    }
  }
  return value;
}

void land(const Piece &store, Bytes &memory) {
  for (size_t index = 0; index < store.bytes.size(); ++index) {
    memory[store.positions[index]] = store.bytes[index];
  }
}

} // namespace

StoreBufferMachine::StoreBufferMachine(MachineCode &artifact, std::span<const Call> threads,
                                       uint64_t maxSteps)
    : stepsLeft_(maxSteps) {
  artifact.resetGlobals();
  artifact.readMemory(first_.memory);
  for (const Call &call : threads) {
    threads_.emplace_back(handler_, artifact, call, stepsLeft_);
    first_.cores.push_back({.stop = threads_.back().start().stop});
  }
}

bool StoreBufferMachine::canMove(const State &state, StateGraph::Move move) const {
  const uint32_t thread = move / 2;
  const Core &core = state.cores[thread];
  if (move == landing(thread)) {
    return !core.buffer.empty();
  }
  const Stop &stop = threads_[thread].stop(core.stop);
  if (stop.kind == Stop::Kind::Access) {
    return !stop.writes || core.buffer.size() < kBufferSize;
  }
  return stop.kind == Stop::Kind::Locked && core.buffer.empty();
}

StoreBufferMachine::Event StoreBufferMachine::apply(State &state, StateGraph::Move move) {
  const uint32_t thread = move / 2;
  if (move == running(thread)) {
    return run(state, thread);
  }
  std::vector<Piece> &buffer = state.cores[thread].buffer;
  Event event{.thread = thread, .written = std::move(buffer.front())};
  buffer.erase(buffer.begin());
  land(event.written, state.memory);
  return event;
}

StoreBufferMachine::Event StoreBufferMachine::run(State &state, uint32_t thread) {
  Core &core = state.cores[thread];
  const Stop &stop = threads_[thread].stop(core.stop);
  const std::span<const uint32_t> positions = stop.positions;
  Event event{.thread = thread, .locked = stop.kind == Stop::Kind::Locked};
  if (stop.reads) {
    const size_t begin = core.readSoFar.size();
    const size_t end = *std::ranges::upper_bound(stop.pieceEnds, begin);
    event.read.positions = positions.subspan(begin, end - begin);
    for (const uint32_t position : event.read.positions) {
      event.read.bytes.push_back(readThrough(core.buffer, state.memory, position));
    }
    core.readSoFar.append(event.read.bytes);
    if (end != positions.size()) {
      return event;
    }
  }
  event.transition = &threads_[thread].advance(core.stop, std::exchange(core.readSoFar, {}));
  core.stop = event.transition->stop;
  if (!stop.writes) {
    return event;
  }
  event.written = {positions, event.transition->written};
  if (event.locked) {
    land(event.written, state.memory);
    return event;
  }
  const uint8_t *bytes = event.written.bytes.data();
  uint32_t begin = 0;
  for (const uint32_t end : stop.pieceEnds) {
    core.buffer.push_back({positions.subspan(begin, end - begin), {bytes + begin, bytes + end}});
    begin = end;
  }
  return event;
}

const Stop *StoreBufferMachine::findStop(const State &state, Stop::Kind kind) const {
  for (size_t index = 0; index < threads_.size(); ++index) {
    if (const Stop &stop = threads_[index].stop(state.cores[index].stop); stop.kind == kind) {
      return &stop;
    }
  }
  return nullptr;
}

std::optional<Outcome> StoreBufferMachine::outcomeOf(const State &state) const {
  Outcome outcome;
  for (size_t index = 0; index < threads_.size(); ++index) {
    const Stop &stop = threads_[index].stop(state.cores[index].stop);
    if (stop.kind != Stop::Kind::End || !state.cores[index].buffer.empty()) {
      return std::nullopt;
    }
    outcome.results.insert(outcome.results.end(), stop.results.begin(), stop.results.end());
  }
  outcome.memory = state.memory;
  return outcome;
}

std::string StoreBufferMachine::keyOf(const State &state) {
  std::string key(state.memory.begin(), state.memory.end());
  for (const Core &core : state.cores) {
    appendKey(key, core.stop);
    appendKeys<uint8_t>(key, core.readSoFar);
    appendKey(key, core.buffer.size());
    for (const Piece &store : core.buffer) {
      appendKeys(key, store.positions);
      appendKeys<uint8_t>(key, store.bytes);
    }
  }
  return key;
}

} // namespace lockstep::oracle
