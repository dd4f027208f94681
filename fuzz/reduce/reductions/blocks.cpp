#include "backend/ir/cfg.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/control_flow.h"

#include <map>
#include <vector>

namespace lockstep::fuzz {
namespace {

struct BlockSite {
  FunctionId function;
  Block block;
};

template <typename Wanted> std::vector<BlockSite> blocksWhere(const Module &module, Wanted wanted) {
  std::vector<BlockSite> blocks;
  for (const FunctionId function : ir::functionsOf(module)) {
    if (!module.isDefined(function)) {
      continue;
    }
    const ir::Body &body = module.body(function);
    const ir::Cfg cfg(body);
    for (const Block block : body.layout().subspan(1)) {
      if (wanted(body, cfg, block)) {
        blocks.push_back({function, block});
      }
    }
  }
  return blocks;
}

bool followsJump(const ir::Body &body, const ir::Cfg &cfg, Block block) {
  const auto predecessors = cfg.predecessors(block);
  return predecessors.size() == 1 && body.op(body.terminator(predecessors.front())) == Op::Br;
}

bool onlyJumps(const ir::Body &body, const ir::Cfg & /*cfg*/, Block block) {
  return body.op(body.first(block)) == Op::Br && body.successors(block).front() != block;
}

void merge(oracle::Case &candidate, std::span<const BlockSite> chunk) {
  std::map<FunctionId, std::vector<Block>> blocks;
  for (const auto [function, block] : chunk) {
    blocks[function].push_back(block);
  }
  for (const auto &[function, list] : blocks) {
    generators::mergeIntoPredecessors(candidate.module.body(function), list);
  }
}

void bypass(oracle::Case &candidate, std::span<const BlockSite> chunk) {
  for (const auto [function, block] : chunk) {
    ir::Body &body = candidate.module.body(function);
    if (body.successors(block).front() != block) {
      generators::bypassEmptyBlock(body, block);
    }
  }
}

} // namespace

void mergeBlocks(Search &search) {
  inChunks(search, [&] { return blocksWhere(search.module(), followsJump); }, merge);
  inChunks(search, [&] { return blocksWhere(search.module(), onlyJumps); }, bypass);
}

} // namespace lockstep::fuzz
