#include "oracle/reference/interleavings/state_graph.h"

#include <algorithm>

namespace lockstep::oracle {

StateGraph::StateGraph(std::string_view firstKey) : nodes_(1) { numbers_[firstKey] = 0; }

bool StateGraph::connect(uint32_t from, Move move, std::string_view key) {
  const auto [entry, isNew] = numbers_.try_emplace(key, size());
  if (isNew) {
    nodes_.emplace_back();
  }
  nodes_[from].out.push_back({move, entry->second});
  nodes_[entry->second].in.push_back({move, from});
  return isNew;
}

std::optional<uint32_t> StateGraph::follow(uint32_t from, Move move) const {
  const std::vector<Edge> &edges = nodes_[from].out;
  const auto edge = std::ranges::find(edges, move, &Edge::move);
  return edge == edges.end() ? std::nullopt : std::optional(edge->state);
}

std::vector<StateGraph::Move> StateGraph::pathTo(uint32_t state) const {
  std::vector<Move> moves;
  for (; state != 0; state = nodes_[state].in.front().state) {
    moves.push_back(nodes_[state].in.front().move);
  }
  std::ranges::reverse(moves);
  return moves;
}

std::optional<uint32_t> StateGraph::findDeadlock() const {
  std::vector<bool> canEnd(size());
  std::vector<uint32_t> work;
  const auto reach = [&](uint32_t state) {
    if (!canEnd[state]) {
      canEnd[state] = true;
      work.push_back(state);
    }
  };
  for (uint32_t state = 0; state < size(); ++state) {
    if (nodes_[state].isEnd) {
      reach(state);
    }
  }
  while (!work.empty()) {
    const uint32_t state = work.back();
    work.pop_back();
    for (const Edge &edge : nodes_[state].in) {
      reach(edge.state);
    }
  }
  // The last one found lies deepest in the trap, so its path shows the most.
  for (uint32_t state = size(); state-- != 0;) {
    if (!canEnd[state] && !nodes_[state].isExcused) {
      return state;
    }
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
