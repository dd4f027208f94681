#include "oracle/machine/coverage/coverage.h"

#include "backend/ir/body.h"
#include "oracle/engine/machine_code.h"
#include "oracle/system/channel.h"

#include <Zydis/Zydis.h>
#include <llvm/Support/xxhash.h>
#include <sys/mman.h>

#include <array>
#include <atomic>

namespace lockstep::oracle {
namespace {

/// Runs show some tens of thousands, so few collide.
constexpr uint32_t kPointCount = uint32_t{1} << 20U;
constexpr uint8_t kRegisterMode = 3;

class WatchedEngine final : public Engine {
public:
  WatchedEngine(Engine &engine, std::vector<CoveragePoint> &points)
      : engine_(engine), points_(points), salt_(llvm::xxh3_64bits(engine.info().spec)) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder_, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  }

  const EngineInfo &info() const override { return engine_.info(); }

  std::expected<std::unique_ptr<Artifact>, Failure>
  compile(const Case &subject, const CompileRequest &request) override {
    CompileRequest watching = request;
    // Our steps are the rules that fired. Other compilers list the same passes every time.
    if (info().family == "native" && !request.onStep) {
      watching.onStep = [this](std::string_view step) { note(llvm::xxh3_64bits(step), 0); };
    }
    auto artifact = engine_.compile(subject, watching);
    if (const auto *loaded = artifact ? (*artifact)->machineCode() : nullptr) {
      for (const FunctionId function : ir::functionsOf(subject.module)) {
        if (subject.module.isDefined(function)) {
          noteCode(loaded->code().instructions(subject.module.function(function).name));
        }
      }
    }
    return artifact;
  }

private:
  void note(uint64_t first, uint64_t second) {
    const std::array words{salt_, first, second};
    const llvm::ArrayRef bytes(reinterpret_cast<const uint8_t *>(words.data()), sizeof words);
    points_.push_back(llvm::xxh3_64bits(bytes) % kPointCount);
  }

  /// All that tells selection patterns apart, and nothing that the allocator chooses.
  static uint64_t formOf(const ZydisDecodedInstruction &instruction) {
    const std::array<uint8_t, sizeof(uint64_t)> parts{
        instruction.opcode, instruction.operand_width,
        static_cast<uint8_t>(instruction.raw.modrm.mod == kRegisterMode), instruction.raw.sib.scale,
        instruction.raw.imm[0].size,
        // Keeps a form apart from the opcode that follows in a pair.
        1};
    return std::bit_cast<uint64_t>(parts);
  }

  void noteCode(std::span<const uint8_t> code) {
    ZydisMnemonic previous = ZYDIS_MNEMONIC_INVALID;
    ZydisDecodedInstruction instruction;
    while (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder_, nullptr, code.data(), code.size(),
                                                      &instruction))) {
      code = code.subspan(instruction.length);
      note(instruction.mnemonic, formOf(instruction));
      if (instruction.mnemonic != ZYDIS_MNEMONIC_MOV) {
        note(instruction.mnemonic, std::exchange(previous, instruction.mnemonic));
      }
    }
  }

  Engine &engine_;
  std::vector<CoveragePoint> &points_;
  uint64_t salt_;
  ZydisDecoder decoder_{};
};

} // namespace

std::unique_ptr<Engine> watchCoverage(Engine &engine, std::vector<CoveragePoint> &points) {
  return std::make_unique<WatchedEngine>(engine, points);
}

void SeenCoverage::Unmap::operator()(uint8_t *flags) const { munmap(flags, kPointCount); }

Result<SeenCoverage> SeenCoverage::create() {
  void *memory =
      mmap(nullptr, kPointCount, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    return systemFailure("share memory with a worker");
  }
  SeenCoverage seen;
  seen.flags_.reset(static_cast<uint8_t *>(memory));
  return seen;
}

bool SeenCoverage::add(std::span<const CoveragePoint> points) {
  bool anyIsNew = false;
  for (const CoveragePoint point : points) {
    const std::atomic_ref flag(flags_.get()[point]);
    if (flag.load(std::memory_order_relaxed) == 0) {
      flag.store(1, std::memory_order_relaxed);
      anyIsNew = true;
    }
  }
  return anyIsNew;
}

} // namespace lockstep::oracle
