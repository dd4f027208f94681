#include "oracle/formats/wasm/structure.h"

#include "backend/ir/dominators.h"

#include <llvm/ADT/GraphTraits.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace lockstep::oracle::wasm {
namespace {

struct Vertex {
  Block block;
  std::vector<Vertex *> successors;
};

} // namespace
} // namespace lockstep::oracle::wasm

// NOLINTBEGIN(readability-identifier-naming): LLVM asks for these names.
template <> struct llvm::GraphTraits<lockstep::oracle::wasm::Vertex *> {
  using NodeRef = lockstep::oracle::wasm::Vertex *;
  using ChildIteratorType = std::vector<NodeRef>::iterator;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef vertex) { return vertex->successors.begin(); }
  static ChildIteratorType child_end(NodeRef vertex) { return vertex->successors.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace lockstep::oracle::wasm {
namespace {

using Region = std::set<Block>;

/// The strongly connected parts of more than one block.
std::vector<Region> cyclesIn(const ir::Body &body, const Region &region) {
  std::map<Block, Vertex> vertices;
  Vertex root;
  for (const Block block : region) {
    Vertex &vertex = vertices[block];
    vertex.block = block;
    root.successors.push_back(&vertex);
    for (const Block successor : body.successors(block)) {
      if (region.contains(successor)) {
        vertex.successors.push_back(&vertices[successor]);
      }
    }
  }
  std::vector<Region> cycles;
  for (auto part = llvm::scc_begin(&root); !part.isAtEnd(); ++part) {
    if (part->size() > 1) {
      Region &cycle = cycles.emplace_back();
      for (const Vertex *vertex : *part) {
        cycle.insert(vertex->block);
      }
    }
  }
  return cycles;
}

bool isReducible(const ir::Body &body, const ir::Cfg &cfg) {
  const ir::Dominators dominators(body, cfg);
  return llvm::all_of(cfg.reversePostOrder(), [&](Block from) {
    return llvm::all_of(body.successors(from), [&](Block to) {
      return cfg.rank(to) > cfg.rank(from) || dominators.dominates(to, from);
    });
  });
}

} // namespace

Structure::Structure(const ir::Body &body) : nodes_(body.blockCount()) {
  const ir::Cfg cfg(body);
  if (!isReducible(body, cfg)) {
    addDispatchers(body, cfg);
  }
  nest(graphWithDispatchers(body, cfg));
}

void Structure::addDispatchers(const ir::Body &body, const ir::Cfg &cfg) {
  std::vector<Region> pending =
      cyclesIn(body, {cfg.reversePostOrder().begin(), cfg.reversePostOrder().end()});
  while (!pending.empty()) {
    Region cycle = std::move(pending.back());
    pending.pop_back();
    const auto isOutside = [&](Block from) {
      return cfg.isReachable(from) && !cycle.contains(from);
    };
    std::vector<Block> entries;
    llvm::copy_if(cycle, std::back_inserter(entries),
                  [&](Block block) { return llvm::any_of(cfg.predecessors(block), isOutside); });
    for (const Block entry : entries) {
      cycle.erase(entry);
    }
    llvm::append_range(pending, cyclesIn(body, cycle));
    if (entries.size() > 1) {
      for (const Block entry : entries) {
        nodes_[entry.index].dispatcher = Block{static_cast<uint32_t>(nodes_.size())};
      }
      nodes_.push_back({.entries = std::move(entries)});
    }
  }
}

/// Only its edges mean anything.
ir::Body Structure::graphWithDispatchers(const ir::Body &body, const ir::Cfg &cfg) const {
  ir::Body graph;
  while (graph.blockCount() < nodes_.size()) {
    graph.createBlock();
  }
  std::vector<Block> layout;
  const auto connect = [&](Block from, std::span<const Block> targets) {
    graph.append(from, graph.create(Op::IndirectBr, {}, {}, {}, targets));
    layout.push_back(from);
  };
  for (const Block block : cfg.reversePostOrder()) {
    std::vector<Block> targets;
    for (const Block target : body.successors(block)) {
      const Block dispatcher = nodes_[target.index].dispatcher;
      targets.push_back(dispatcher ? dispatcher : target);
    }
    connect(block, targets);
  }
  for (uint32_t index = body.blockCount(); index < nodes_.size(); ++index) {
    connect(Block{index}, nodes_[index].entries);
  }
  graph.setLayout(std::move(layout));
  return graph;
}

void Structure::nest(const ir::Body &graph) {
  const ir::Cfg cfg(graph);
  const ir::Dominators dominators(graph, cfg);
  std::vector<uint32_t> depths(nodes_.size());
  for (const Block block : cfg.reversePostOrder().subspan(1)) {
    Node &node = nodes_[block.index];
    node.rank = cfg.rank(block);
    const std::span<const Block> predecessors = cfg.predecessors(block);
    const auto earlier =
        llvm::count_if(predecessors, [&](Block from) { return cfg.rank(from) < node.rank; });
    node.headsLoop = earlier < std::ssize(predecessors);
    // One block may branch to several entries of a dispatcher.
    node.isJoin = earlier > 1 || !node.entries.empty();
    const Block parent = dominators.immediate(block);
    if (node.isJoin) {
      nodes_[parent.index].joins.push_back(block);
    }
    depths[block.index] = depths[parent.index] + 1;
    depth_ = std::max(depth_, depths[block.index]);
  }
}

} // namespace lockstep::oracle::wasm
