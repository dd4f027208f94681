#include "oracle/machine/coverage/block_watch.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

uint32_t hashOfName(std::string_view name) { return lockstep_hash_name(name.data(), name.size()); }

void sortDistinct(std::vector<BlockNumber> &blocks) {
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
}

} // namespace

Result<SharedFile> BlockWatch::createLog(const BlockMap &map) {
  Result<SharedFile> file = SharedFile::create(sizeof(HitLog));
  if (file) {
    map.boardPath().copy(reinterpret_cast<HitLog *>(file->bytes())->boardPath,
                         kLongestBoardPath - 1);
  }
  return file;
}

BlockWatch::BlockWatch(const BlockMap &map, const SharedFile &log)
    : map_(&map), log_(reinterpret_cast<HitLog *>(log.bytes())), logPath_(log.path()) {
  if (std::ranges::any_of(map.files(),
                          [](const IndexedFile &each) { return each.file.isInProcess; })) {
    lockstep_set_breakpoints(logPath_.c_str(), /*isWorker=*/1);
  }
}

std::vector<Hit> BlockWatch::takeHits() {
  std::vector<Hit> hits(log_->hits, log_->hits + std::min<uint32_t>(log_->hitCount, kMostHits));
  log_->hitCount = 0;
  log_->firstRecentHit = 0;
  // Wrong code may have written over the log.
  std::erase_if(hits, [&](const Hit &hit) { return hit.block >= map_->blockCount(); });
  return hits;
}

void BlockWatch::ignoreHits() {
  std::vector<BlockNumber> inPasses;
  for (const Hit &hit : takeHits()) {
    if (hit.function != 0) {
      inPasses.push_back(hit.block);
    }
  }
  giveBack(std::move(inPasses));
}

void BlockWatch::pin(std::vector<BlockNumber> blocks) {
  sortDistinct(blocks);
  blocks.resize(std::min<size_t>(blocks.size(), kMostPinnedBlocks));
  pinned_ = std::move(blocks);
  std::ranges::copy(pinned_, log_->pinned);
  log_->pinnedCount = pinned_.size();
  map_->arm(pinned_);
}

void BlockWatch::addOwnNames(const Case &subject, Owners &owners) {
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    owners[hashOfName(subject.module.function(function).name)] = {&subject, function};
  }
}

void BlockWatch::shareOut(const Owners &owners, const Case *alone) {
  for (const Hit &hit : takeHits()) {
    if (const auto found = owners.find(hit.function); found != owners.end()) {
      reached_[found->second.subject][found->second.function].push_back(hit.block);
    } else if (alone != nullptr) {
      reached_[alone][FunctionId{}].push_back(hit.block);
    } else {
      map_->claim(hit.block);
    }
  }
}

void BlockWatch::compiled(Bundle cases, const DriverTable &driven) {
  Owners owners;
  const Case *alone = cases.size() == 1 ? cases.front() : nullptr;
  if (alone != nullptr) {
    // An in-process engine may have had it first.
    addOwnNames(*alone, owners);
  }
  for (size_t index = 0; index < cases.size(); ++index) {
    const std::vector<uint32_t> &positions = driven.placements[index].functions;
    for (const FunctionId function : ir::functionsOf(cases[index]->module)) {
      owners[hashOfName(driven.names[positions[function.index]])] = {cases[index], function};
    }
  }
  shareOut(owners, alone);
  map_->arm(pinned_);
}

void BlockWatch::failed() {
  std::vector<BlockNumber> blocks;
  for (const Hit &hit : takeHits()) {
    blocks.push_back(hit.block);
  }
  giveBack(std::move(blocks));
  map_->arm(pinned_);
}

void BlockWatch::creditHitsTo(const Case &subject) {
  if (log_->hitCount != 0) {
    Owners owners;
    addOwnNames(subject, owners);
    shareOut(owners, &subject);
    map_->arm(pinned_);
  }
}

void BlockWatch::creditHitsToNone() { shareOut({}, nullptr); }

BlocksByFunction BlockWatch::takeBlocksOf(const Case &subject) {
  creditHitsTo(subject);
  BlocksByFunction reached = std::move(reached_[&subject]);
  reached_.erase(&subject);
  for (auto &[function, blocks] : reached) {
    sortDistinct(blocks);
  }
  return reached;
}

void BlockWatch::giveBack(std::vector<BlockNumber> blocks) const {
  std::erase_if(blocks, [&](BlockNumber block) { return map_->isClaimed(block); });
  map_->arm(blocks);
}

void BlockWatch::reset() {
  pin({});
  failed();
  for (auto &[subject, reached] : std::exchange(reached_, {})) {
    for (auto &[function, blocks] : reached) {
      giveBack(std::move(blocks));
    }
  }
}

} // namespace lockstep::oracle
