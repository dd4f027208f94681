#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/control_flow.h"

#include <algorithm>
#include <array>
#include <vector>

namespace lockstep::fuzz {
namespace {

/// One of a terminator's targets, by position.
struct Edge {
  Site terminator;
  size_t position = 0;
};

std::vector<Site> branchesOf(const Module &module) {
  return sitesWhere(module, [](const ir::Body &body, Site site) {
    const Op op = body.op(site.value);
    return (op == Op::CondBr || op == Op::Switch || op == Op::IndirectBr) &&
           !body.targets(site.value).empty();
  });
}

std::vector<Edge> edgesOf(const Module &module, Op op, size_t firstPosition) {
  std::vector<Edge> edges;
  for (const Site site : branchesOf(module)) {
    const ir::Body &body = module.body(site.function);
    const size_t count = body.op(site.value) == op ? body.targets(site.value).size() : 0;
    for (size_t position = firstPosition; position < count; ++position) {
      edges.push_back({site, position});
    }
  }
  return edges;
}

void jumpTo(oracle::Case &candidate, Site branch, Block target) {
  ir::Body &body = candidate.module.body(branch.function);
  generators::replaceTerminator(body, body.blockOf(branch.value), Op::Br, {}, std::array{target});
}

/// Edges come in order of position, and the last goes first so that the others keep theirs.
void removeTargets(oracle::Case &candidate, const Module &original, std::span<const Edge> edges) {
  for (size_t index = edges.size(); index-- > 0;) {
    const auto [site, position] = edges[index];
    ir::Body &body = candidate.module.body(site.function);
    const Block block = original.body(site.function).blockOf(site.value);
    const Value terminator = body.terminator(block);
    std::vector<Value> operands(body.operands(terminator).begin(), body.operands(terminator).end());
    std::vector<Block> targets(body.targets(terminator).begin(), body.targets(terminator).end());
    targets.erase(targets.begin() + static_cast<ptrdiff_t>(position));
    if (body.op(terminator) == Op::Switch) {
      operands.erase(operands.begin() + static_cast<ptrdiff_t>(position));
    }
    generators::replaceTerminator(body, block, body.op(terminator), operands, targets);
  }
}

} // namespace

void foldBranches(Search &search) {
  inChunks(
      search, [&] { return branchesOf(search.module()); },
      [&](oracle::Case &candidate, std::span<const Site> chunk) {
        for (const Site branch : chunk) {
          const auto targets = search.module().body(branch.function).targets(branch.value);
          const Block taken = search.trace().lastTaken(branch);
          jumpTo(candidate, branch, std::ranges::count(targets, taken) != 0 ? taken : targets[0]);
        }
      });
}

void removeEdges(Search &search) {
  const auto remove = [&](oracle::Case &candidate, std::span<const Edge> chunk) {
    removeTargets(candidate, search.module(), chunk);
  };
  inChunks(search, [&] { return edgesOf(search.module(), Op::Switch, 1); }, remove);
  inChunks(search, [&] { return edgesOf(search.module(), Op::IndirectBr, 0); }, remove);
  for (const Op op : {Op::CondBr, Op::Switch}) {
    oneByOne(
        search, [&] { return edgesOf(search.module(), op, 0); },
        [](oracle::Case &candidate, const Edge &edge) {
          const ir::Body &body = candidate.module.body(edge.terminator.function);
          jumpTo(candidate, edge.terminator, body.targets(edge.terminator.value)[edge.position]);
        });
  }
}

void returnInsteadOfJumping(Search &search) {
  const auto list = [&] {
    return sitesWhere(search.module(), [](const ir::Body &body, Site site) {
      return body.op(site.value) == Op::Br;
    });
  };
  oneByOne(search, list, [](oracle::Case &candidate, Site jump) {
    ir::Body &body = candidate.module.body(jump.function);
    const std::vector<Value> zeros = generators::zeroResults(candidate.module, jump.function);
    generators::replaceTerminator(body, body.blockOf(jump.value), Op::Ret, zeros);
  });
}

} // namespace lockstep::fuzz
