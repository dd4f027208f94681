#include "oracle/machine/coverage/block_index.h"

#include "backend/ir/try.h"
#include "oracle/machine/coverage/archive_names.h"
#include "oracle/system/folders.h"
#include "oracle/system/wire.h"

#include <Zydis/Zydis.h>
#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace lockstep::oracle {

template <> struct wire::Fields<IndexedFunction> {
  static auto of(auto &each) {
    return std::tie(each.firstBlock, each.blockCount, each.symbol, each.source);
  }
};

template <> struct wire::Fields<BlockIndex> {
  static auto of(auto &each) {
    return std::tie(each.address, each.heads, each.functions, each.landmarks);
  }
};

namespace {

/// Raised whenever the same file would get another index.
constexpr int kIndexFormat = 1;

// The same in every release from 13 on.
constexpr std::string_view kOptimizeFunction =
    "_ZN4llvm11PassManagerINS_8FunctionENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_";
constexpr std::string_view kGenerateFunction =
    "_ZN4llvm13FPPassManager13runOnFunctionERNS_8FunctionE";
constexpr std::string_view kGetName = "_ZNK4llvm5Value7getNameEv";

class BlockFinder {
public:
  BlockFinder() {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder_, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  }

  /// The entry, the targets of branches and what follows one, which is also where the cases of a
  /// jump table lie. None for code that does not decode, as a breakpoint might damage it.
  std::vector<uint32_t> headsOf(llvm::ArrayRef<uint8_t> code) {
    std::vector<uint32_t> starts;
    std::vector<bool> isHead(code.size());
    bool followsBranch = true;
    for (uint32_t offset = 0; offset < code.size(); offset += instruction_.length) {
      if (!decode(code.drop_front(offset))) {
        return {};
      }
      const ZydisMnemonic mnemonic = instruction_.mnemonic;
      if (mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3) {
        continue;
      }
      starts.push_back(offset);
      isHead[offset] = isHead[offset] || followsBranch;
      const auto &immediate = instruction_.raw.imm[0];
      const bool isDirect = immediate.is_relative != 0 && mnemonic != ZYDIS_MNEMONIC_CALL;
      if (const uint64_t target = offset + instruction_.length + immediate.value.s;
          isDirect && target < code.size()) {
        isHead[target] = true;
      }
      followsBranch = isDirect || mnemonic == ZYDIS_MNEMONIC_JMP ||
                      mnemonic == ZYDIS_MNEMONIC_RET || mnemonic == ZYDIS_MNEMONIC_UD2;
    }
    std::erase_if(starts, [&](uint32_t offset) { return !isHead[offset]; });
    return starts;
  }

  /// Whether `stepOver` in breakpoints.c can do what the first instruction does.
  bool canStepInto(llvm::ArrayRef<uint8_t> code) {
    constexpr uint8_t kPushRegister = 0x50;
    constexpr uint8_t kHighRegister = 0x41;
    if (!decode(code)) {
      return false;
    }
    const bool isPush = instruction_.opcode / 8 == kPushRegister / 8 &&
                        instruction_.length == (code.front() == kHighRegister ? 2 : 1);
    return isPush || instruction_.mnemonic == ZYDIS_MNEMONIC_ENDBR64;
  }

private:
  bool decode(llvm::ArrayRef<uint8_t> code) {
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeInstruction(&decoder_, nullptr, code.data(), code.size(), &instruction_));
  }

  ZydisDecoder decoder_{};
  ZydisDecodedInstruction instruction_{};
};

Landmarks findLandmarks(std::span<const MachineFunction> functions) {
  const auto addressOf = [&](std::string_view symbol, bool isEntered) -> uint64_t {
    const auto found = std::ranges::find(functions, symbol, &MachineFunction::symbol);
    const bool isUsable =
        found != functions.end() && (!isEntered || BlockFinder().canStepInto(found->bytes));
    return isUsable ? found->address : 0;
  };
  const uint64_t getName = addressOf(kGetName, false);
  if (getName == 0) {
    return {};
  }
  return {addressOf(kOptimizeFunction, true), addressOf(kGenerateFunction, true), getName};
}

Result<BlockIndex> makeIndex(const CompilerFile &file, const ElfCode &code,
                             std::span<const std::filesystem::path> archives) {
  std::vector<MachineFunction> functions = LOCKSTEP_TRY(code.functions());
  if (!file.symbolPattern.empty()) {
    const llvm::Regex pattern(file.symbolPattern);
    std::erase_if(functions,
                  [&](const MachineFunction &each) { return !pattern.match(each.symbol); });
  }
  nameFromArchives(archives, functions);
  BlockIndex index{.address =
                       functions.empty() ? 0 : llvm::alignDown(functions[0].address, kCodePageSize),
                   .landmarks = findLandmarks(functions)};
  BlockFinder finder;
  for (MachineFunction &function : functions) {
    const std::vector<uint32_t> heads = finder.headsOf(function.bytes);
    index.functions.push_back({static_cast<uint32_t>(index.heads.size()),
                               static_cast<uint32_t>(heads.size()), std::move(function.symbol),
                               std::move(function.source)});
    for (const uint32_t head : heads) {
      index.heads.push_back(function.address - index.address + head);
    }
  }
  if (index.heads.empty()) {
    return fail(fmt::format("the compiler's functions cannot be found in {}, which may be stripped",
                            file.path.string()));
  }
  return index;
}

} // namespace

Result<BlockIndex> indexBlocks(const CompilerFile &file, const ElfCode &code) {
  const std::string key =
      fmt::format("blocks {} {} {}", kIndexFormat, code.identity(), file.symbolPattern);
  const std::vector<std::filesystem::path> archives = findArchives(file.archiveFolders);
  const std::string text = LOCKSTEP_TRY(
      cachedText(fmt::format("{} {}", key, archives.size()), [&]() -> Result<std::string> {
        return wire::encode(LOCKSTEP_TRY(makeIndex(file, code, archives)));
      }));
  wire::Reader reader(text);
  auto index = reader.next<BlockIndex>();
  if (!reader.intact() || index.heads.empty()) {
    return fail(fmt::format("the index of {} is damaged; empty Lockstep's cache folder",
                            file.path.string()));
  }
  index.id = shortHash(key);
  return index;
}

} // namespace lockstep::oracle
