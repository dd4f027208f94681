#pragma once

#include "oracle/reference/memory/call_promise.h"
#include "oracle/reference/memory/memory.h"
#include "oracle/reference/memory/scope_log.h"

#include <llvm/ADT/DenseMap.h>

#include <span>
#include <vector>

namespace lockstep::oracle {

/// Holds the calls that one thread is in to their promises about memory.
class Watches {
public:
  struct Touched {
    Lane pointer;
    uint64_t size = 0;
    Access access = Access::Read;
    Use use;
  };
  /// Places within a read that give poison.
  using Unwritten = llvm::SmallVector<uint64_t, 0>;

  bool isEmpty() const { return watches_.empty(); }
  void clear() { watches_.clear(); }

  /// Gives each pointer a view of its own. The promise must outlive the watch. Objects that are
  /// younger than `birth` are the call's own.
  Checked<> begin(Memory &memory, const CallPromise &promise, uint32_t birth,
                  std::span<Lane> pointers);
  /// Ends the newest watch, and leaves `results` as the caller may use them.
  Checked<> end(Memory &memory, std::span<Lane> results);

  Checked<Unwritten> noteAccess(Memory &memory, const Touched &touched);
  /// From here on the scope is a new one.
  void declareScope(uint32_t scope);

  Checked<> checkMayFree(const Memory &memory, const Lane &pointer) const;
  Checked<> checkMayHaveEffect() const;
  /// Through an object of that birth. No other thread meets a call in what it has allocated itself.
  Checked<> checkMaySynchronise(uint32_t birth = 0) const;
  bool isSpeculating() const;

private:
  /// What has happened to a byte, for one pointer or for the call as a whole.
  struct ByteState {
    bool through = false;
    bool otherwise = false;
    bool written = false;
    bool writtenThrough = false;
  };

  struct Watch {
    const CallPromise *promise = nullptr;
    /// Of the newest object that is not the call's own.
    uint32_t birth = 0;
    /// That of the first pointer. The others follow.
    uint32_t firstView = 0;
    /// By pointer, counted from 1 or else 0, and by object and offset.
    llvm::DenseMap<std::pair<uint32_t, uint64_t>, ByteState> bytes;
    /// By object: the range of older memory that the call has written.
    llvm::DenseMap<uint32_t, std::pair<uint64_t, uint64_t>> written;
    ScopeLog scopes;

    ByteState &stateOf(uint32_t pointer, uint32_t object, uint64_t offset) {
      return bytes[{pointer, uint64_t{object} << 32U | offset}];
    }
    void noteWrite(const Touched &touched);
    /// The number, from 1, of the pointer that `view` is based on, or 0. Moves `view` to an older
    /// one that is based on the same.
    uint32_t basis(const Memory &memory, uint32_t &view) const;
  };

  static Checked<> checkEffects(const Memory &memory, Watch &watch, uint32_t basis,
                                const Touched &touched, Unwritten &unwritten);
  static Checked<> checkPointer(const Memory &memory, Watch &watch, uint32_t number, bool isBasis,
                                const Touched &touched, Unwritten &unwritten);
  static Checked<> checkNotKept(Memory &memory, const Watch &watch);
  static Checked<> finishPointer(Memory &memory, Watch &watch, uint32_t number);
  static Checked<> handBack(Memory &memory, const Watch &watch, Lane &result);
  ScopeLog &scopesAround(size_t position);

  std::vector<Watch> watches_;
};

} // namespace lockstep::oracle
