#include "backend/builder/replay.h"

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/layout_order.h"
#include "backend/ir/scratch.h"
#include "backend/ir/try.h"

#include <algorithm>
#include <span>

namespace lockstep::builder {
namespace {

constexpr size_t kUsualOperands = 8;

class Replayer {
public:
  Replayer(const ir::Body &source, Builder &builder)
      : source_(source), builder_(builder), values_(source.valueCount()),
        blocks_(source.blockCount()) {
    phis_.reserve(source.layout().size() - 1);
  }

  Result<void> run() {
    for (const Block block : source_.layout()) {
      blocks_[block.index] =
          block == source_.entry() ? builder_.entryBlock() : builder_.createBlock();
    }
    if (ir::isLaidOutForwards(source_)) {
      replayBlocks(source_.layout());
    } else {
      replayBlocks(ir::Cfg(source_).definitionOrder());
    }
    for (const Value phi : phis_) {
      for (size_t index = 0; index < source_.operands(phi).size(); ++index) {
        builder_.addIncoming(values_[phi.index], translate(source_.operand(phi, index)),
                             blocks_[source_.targets(phi)[index].index]);
      }
    }
    return builder_.finish();
  }

private:
  void replayBlocks(std::span<const Block> order) {
    for (const Block block : order) {
      replayBlock(block);
    }
  }

  void replayBlock(Block block) {
    builder_.setBlock(blocks_[block.index]);
    for (const Value value : source_.instructions(block)) {
      if (source_.op(value) == Op::Phi) {
        values_[value.index] = builder_.phi(source_.type(value));
        phis_.push_back(value);
      } else {
        replayInstruction(value);
      }
    }
  }

  void replayInstruction(Value value) {
    const std::span<const Block> targets = translate(source_.targets(value), targets_);
    const std::span<const Value> operands = translate(source_.operands(value), operands_);
    values_[value.index] = builder_.emit(source_.op(value), operands, source_.details(value),
                                         source_.type(value), targets);
    if (const Value second = source_.second(value)) {
      values_[second.index] = builder_.results(values_[value.index]).second;
    }
  }

  template <typename Item>
  std::span<const Item> translate(std::span<const Item> items, ScratchVector<Item> &room) {
    if (items.size() > room.size()) {
      room.resize(items.size() + kUsualOperands);
    }
    std::ranges::transform(items, room.begin(), [&](Item item) { return translate(item); });
    return {room.data(), items.size()};
  }

  Block translate(Block block) const { return blocks_[block.index]; }

  Value translate(Value value) {
    Value &translated = values_[value.index];
    if (!translated) {
      translated = translateLeaf(value);
    }
    return translated;
  }

  /// Out of line, so that `translate` is short enough to be inlined.
  [[gnu::noinline]] Value translateLeaf(Value leaf) {
    const uint32_t index = source_.immediate(leaf);
    switch (source_.op(leaf)) {
    case Op::Argument:
      return builder_.argument(index);
    case Op::Constant:
      return builder_.constant(source_.type(leaf), source_.lanes(leaf));
    case Op::Poison:
      return builder_.poison(source_.type(leaf));
    case Op::Undef:
      return builder_.undef(source_.type(leaf));
    case Op::GlobalAddress:
      return builder_.address(GlobalId{index});
    case Op::FunctionAddress:
      return builder_.address(FunctionId{index});
    case Op::BlockAddress:
      return builder_.address(blocks_[index]);
    default:
      return {};
    }
  }

  const ir::Body &source_;
  Builder &builder_;
  ScratchVector<Value> values_;
  ScratchVector<Block> blocks_;
  ScratchVector<Value> phis_;
  ScratchVector<Value> operands_;
  ScratchVector<Block> targets_;
};

} // namespace

Result<Module> replay(const Module &source, const BuilderOptions &options) {
  const ScratchScope scope;
  Module module;
  module.setPinnedRegisters(source.pinnedRegisters());
  for (const SignatureId id : ir::IdRange<SignatureId>{source.signatureCount()}) {
    module.addSignature(source.signature(id));
  }
  for (const GlobalId id : ir::globalsOf(source)) {
    module.addGlobal(source.global(id));
  }
  for (const FunctionId id : ir::functionsOf(source)) {
    module.addFunction(source.function(id));
  }
  for (const FunctionId id : ir::functionsOf(source)) {
    if (source.isDefined(id)) {
      const ScratchScope functionScope;
      Builder builder(module, id, options);
      LOCKSTEP_TRY(Replayer(source.body(id), builder).run());
    }
  }
  return module;
}

} // namespace lockstep::builder
