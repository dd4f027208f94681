#pragma once

#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace lockstep::oracle {

/// Adds plain data to the key of a state.
template <typename T> void appendKey(std::string &key, const T &value) {
  static_assert(std::has_unique_object_representations_v<T>);
  key.append(reinterpret_cast<const char *>(&value), sizeof(T));
}

template <typename T> void appendKeys(std::string &key, std::span<const T> values) {
  appendKey(key, values.size());
  key.append(reinterpret_cast<const char *>(values.data()), values.size_bytes());
}

/// The states that threads can reach, numbered from 0 in the order of their discovery. Equal states
/// are one, so a loop that waits is explored once.
class StateGraph {
public:
  /// Which thread moves, or whatever else the explorer chooses between.
  using Move = uint32_t;

  explicit StateGraph(std::string_view firstKey);

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  /// Returns whether the state that the move leads to is new, and so has number `size() - 1`.
  bool connect(uint32_t from, Move move, std::string_view key);
  void markEnd(uint32_t state) { nodes_[state].isEnd = true; }
  /// It is no deadlock if this state leads nowhere, as it rests on a guess.
  void excuse(uint32_t state) { nodes_[state].isExcused = true; }

  std::optional<uint32_t> follow(uint32_t from, Move move) const;
  /// The moves by which a state was first reached.
  std::vector<Move> pathTo(uint32_t state) const;
  /// A state from which no end can be reached. All states must have been explored.
  std::optional<uint32_t> findDeadlock() const;

private:
  struct Edge {
    Move move = 0;
    uint32_t state = 0;
  };
  struct Node {
    std::vector<Edge> out;
    /// The first is the one by which it was found.
    std::vector<Edge> in;
    bool isEnd = false;
    bool isExcused = false;
  };

  llvm::StringMap<uint32_t> numbers_;
  std::vector<Node> nodes_;
};

} // namespace lockstep::oracle
