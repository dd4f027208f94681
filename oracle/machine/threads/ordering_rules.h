#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep::oracle {

/// Kinds of pair of an earlier and a later access, as bits.
using AccessPairs = uint8_t;
inline constexpr AccessPairs kReadThenRead = 1;
inline constexpr AccessPairs kReadThenWrite = 2;
inline constexpr AccessPairs kWriteThenRead = 4;
inline constexpr AccessPairs kWriteThenWrite = 8;
inline constexpr AccessPairs kReadThenAny = kReadThenRead | kReadThenWrite;
inline constexpr AccessPairs kWriteThenAny = kWriteThenRead | kWriteThenWrite;
inline constexpr AccessPairs kAllPairs = kReadThenAny | kWriteThenAny;
inline constexpr AccessPairs kPairsOfTso = kReadThenAny | kWriteThenWrite;

/// What sets one multi-copy atomic architecture apart from the next. window_order.h has the rules
/// that they share.
struct OrderingRules {
  enum class Dialect : uint8_t { None, X86, AArch64, RiscV };

  std::string_view name;
  /// The pairs that stay in order with no barrier.
  AccessPairs kept = 0;
  /// Whether an atomic update reads and writes at one time. If not, it is a read and then a write
  /// with no rival's write between them, and each has its own ordering.
  bool updatesAtOnce = false;
  /// Whether a thread may read what it has written atomically before others can.
  bool forwardsAtomicWrites = false;
  /// Whether what uses the status of a store-conditional depends on the store.
  bool statusCarriesDependency = false;
  /// Of herd7, for a litmus test.
  Dialect dialect = Dialect::None;
};

inline constexpr OrderingRules kX86Rules{.name = "x86",
                                         .kept = kPairsOfTso,
                                         .updatesAtOnce = true,
                                         .dialect = OrderingRules::Dialect::X86};

inline constexpr OrderingRules kAArch64Rules{
    .name = "AArch64", .forwardsAtomicWrites = true, .dialect = OrderingRules::Dialect::AArch64};

inline constexpr OrderingRules kRiscVRules{.name = "RISC-V",
                                           .updatesAtOnce = true,
                                           .statusCarriesDependency = true,
                                           .dialect = OrderingRules::Dialect::RiscV};

inline constexpr OrderingRules kRiscVTsoRules{.name = "RISC-V with Ztso",
                                              .kept = kPairsOfTso,
                                              .updatesAtOnce = true,
                                              .statusCarriesDependency = true,
                                              .dialect = OrderingRules::Dialect::RiscV};

/// For an architecture that is not multi-copy atomic. Any machine may run its threads in turns, so
/// this shows a lost write, though never a missing barrier.
inline constexpr OrderingRules kInOrderRules{
    .name = "a machine that reorders nothing", .kept = kAllPairs, .updatesAtOnce = true};

} // namespace lockstep::oracle
