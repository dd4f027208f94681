#include "oracle/machine/coverage/block_trace.h"

#include "backend/ir/try.h"
#include "oracle/machine/coverage/block_watch.h"

#include <Zydis/Zydis.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

const IndexedFunction &functionAround(const BlockIndex &index, uint32_t block) {
  return std::ranges::upper_bound(index.functions, block, {}, &IndexedFunction::firstBlock)[-1];
}

/// Null unless a function starts there.
const IndexedFunction *functionStartingAt(const BlockIndex &index, uint64_t offset) {
  const auto head = std::ranges::lower_bound(index.heads, offset);
  if (head == index.heads.end() || *head != offset) {
    return nullptr;
  }
  const auto block = static_cast<uint32_t>(head - index.heads.begin());
  const IndexedFunction &function = functionAround(index, block);
  return function.firstBlock == block ? &function : nullptr;
}

} // namespace

Result<BlockTrace> BlockTrace::create(const BlockMap &map) {
  return BlockTrace(LOCKSTEP_TRY(BlockWatch::createLog(map)));
}

void BlockTrace::begin(uint32_t arming, std::span<const BlockNumber> blocks) {
  blocks = blocks.first(std::min<size_t>(blocks.size(), kMostHits));
  log().arming = arming;
  log().listedCount = blocks.size();
  std::ranges::copy(blocks, log().listed);
  log().hitCount = 0;
  log().firstRecentHit = 0;
  log().frameCount = 0;
}

std::span<const Hit> BlockTrace::hits() const {
  return {log().hits, std::min<size_t>(log().hitCount, kMostHits)};
}

std::span<const BlockNumber> BlockTrace::frames() const {
  return {log().frames, std::min<size_t>(log().frameCount, kMostStackFrames)};
}

const IndexedFunction &functionOf(const BlockMap &map, BlockNumber block) {
  const IndexedFile &file = map.files()[map.fileOf(block)];
  return functionAround(file.index, block - file.firstBlock);
}

std::vector<const IndexedFunction *> calleesOf(const BlockMap &map, BlockNumber block) {
  const IndexedFile &file = map.files()[map.fileOf(block)];
  const std::vector<uint32_t> &heads = file.index.heads;
  const size_t position = block - file.firstBlock;
  uint64_t offset = heads[position];
  const uint64_t end = position + 1 < heads.size() ? heads[position + 1] : offset;
  llvm::ArrayRef<uint8_t> code = file.code.bytesAt(file.index.address + offset, end - offset);

  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  std::vector<const IndexedFunction *> callees;
  while (ZYAN_SUCCESS(
      ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction))) {
    code = code.drop_front(instruction.length);
    offset += instruction.length;
    if (const auto &target = instruction.raw.imm[0]; target.is_relative != 0) {
      if (const IndexedFunction *callee = functionStartingAt(file.index, offset + target.value.s)) {
        callees.push_back(callee);
      }
    }
  }
  return callees;
}

} // namespace lockstep::oracle
