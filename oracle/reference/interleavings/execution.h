#pragma once

#include "oracle/reference/interleavings/relation.h"

#include <lockstep/op.h>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// An access or a fence. Those of one thread stand in program order.
struct SourceEvent {
  /// Nothing for the write of a location's initial value.
  std::optional<uint8_t> thread;
  /// Nothing for a fence.
  std::optional<uint8_t> location;
  Ordering ordering = Ordering::None;
  std::optional<uint32_t> read;
  std::optional<uint32_t> written;
  /// The write that it reads from, once that is known.
  std::optional<uint8_t> source;
};

/// The C++20 memory model, as Lahav and others state it in "Repairing sequential consistency in
/// C/C++11". Their ban on cycles of program order and reads-from is left out, as the standard
/// leaves it out: processors do buffer loads.
class Execution {
public:
  /// Gets the last write to each location. Returns whether to go on.
  using EndingSink = llvm::function_ref<bool(std::span<const uint8_t>)>;

  explicit Execution(std::span<const SourceEvent> events);

  /// Whether the writes to a location have some order. Reads with no source yet do not count.
  bool isCoherentAt(uint8_t location) const;
  /// Calls the sink for each choice of modification orders that makes it consistent.
  void forEachEnding(size_t locationCount, EndingSink sink) const;
  /// The location of one, if there is any.
  std::optional<uint8_t> findDataRace() const;

private:
  using WriteOrder = llvm::SmallVector<uint8_t, 8>;

  EventSet where(llvm::function_ref<bool(const SourceEvent &)> holds) const;
  void addSynchronisation(size_t read);
  Relation writesThatMustPrecede(uint8_t location) const;
  bool extendOrder(WriteOrder &order, EventSet left, const Relation &mustPrecede,
                   llvm::function_ref<bool(const WriteOrder &)> sink) const;
  bool forEachOrder(uint8_t location, llvm::function_ref<bool(const WriteOrder &)> sink) const;
  bool chooseOrders(std::vector<WriteOrder> &orders, size_t locationCount, EndingSink sink) const;
  bool hasSequentialOrder(std::span<const WriteOrder> orders) const;

  std::span<const SourceEvent> events_;
  EventSet fences_;
  Relation programOrder_;
  Relation sameLocation_;
  Relation readers_;
  Relation happensBefore_;
};

} // namespace lockstep::oracle
