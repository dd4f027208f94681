#include "generators/writer/strands.h"

#include "generators/edit/control_flow.h"
#include "generators/writer/helpers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <vector>

namespace lockstep::generators {
namespace {

constexpr uint32_t kStrandsPerHelper = 128;
/// Most strands run in each call, but only some calls are chosen to suit each.
constexpr uint32_t kRowsPerStrand = 5;
constexpr uint32_t kRowsPerShelter = 16;

/// Whether it is defined even if its operands are poison.
bool isHarmless(const ir::Body &body, Value instruction) {
  const ir::OpInfo &info = ir::info(body.op(instruction));
  if (info.op != Op::Load && info.op != Op::Store) {
    return (info.isComputation() || info.op == Op::Slot) && !info.has(ir::kMayTrap);
  }
  const auto isLeaf = [&](Value value) { return body.isLeaf(value); };
  const Value pointer = body.operands(instruction).back();
  return body.op(pointer) != Op::Phi && llvm::all_of(body.operands(pointer), isLeaf);
}

bool hasComputedDivisor(const ir::Body &body, Value instruction) {
  return ir::info(body.op(instruction)).has(ir::kMayTrap) &&
         !body.isLeaf(body.operands(instruction).back());
}

/// Each strand has all the anchors to itself, so it may be defined for few inputs whatever the
/// others need. Its poison is only stored. But undefined behaviour would cost the others the call,
/// so a strand that risks it is sheltered: it runs only when a further argument is its number.
class Weaver {
public:
  explicit Weaver(Scribe &scribe) : scribe_(scribe) {}

  void add(llvm::function_ref<void()> writeStrand) {
    const Strand strand{builder_.currentBlock(), builder_.createBlock(), builder_.createBlock()};
    builder_.setBlock(strand.first);
    const uint32_t firstValue = body_.valueCount();
    writeStrand();
    scribe_.closeScope(0);
    scribe_.operands.startAfresh();
    const bool isRisky = risksUndefinedBehaviour(firstValue);
    builder_.br(strand.after);
    if (isRisky) {
      sheltered_.push_back(strand);
    } else {
      builder_.setBlock(strand.before);
      builder_.br(strand.first);
      needless_.insert(needless_.end(), {strand.first, strand.after});
    }
    builder_.setBlock(strand.after);
  }

  void finish(uint32_t strands) && {
    if (!sheltered_.empty()) {
      branchAroundShelters();
    }
    scribe_.writer.wantRows(RowRequest::kDefaultCount + (strands - 1) * kRowsPerStrand +
                            sheltered_.size() * kRowsPerShelter);
    scribe_.finish();
    mergeIntoPredecessors(builder_.module().body(scribe_.writer.id()), needless_);
  }

private:
  struct Strand {
    Block before;
    Block first;
    Block after;
  };

  bool risksUndefinedBehaviour(uint32_t firstValue) {
    const bool gaveUpAnchors = scribe_.writer.reviveAnchors();
    return llvm::any_of(llvm::seq(firstValue, body_.valueCount()), [&](uint32_t index) {
      const Value value{index};
      return body_.blockOf(value) &&
             (gaveUpAnchors ? !isHarmless(body_, value) : hasComputedDivisor(body_, value));
    });
  }

  void branchAroundShelters() {
    const Block last = builder_.currentBlock();
    const Value chosen = scribe_.writer.addArgument(kI32, Domain::below(sheltered_.size() + 1));
    scribe_.writer.equate(chosen, builder_.integer(kI32, 0));
    int64_t number = 0;
    for (const Strand &strand : sheltered_) {
      builder_.setBlock(strand.before);
      builder_.condBr(builder_.icmp(Predicate::Eq, chosen, builder_.integer(kI32, ++number)),
                      strand.first, strand.after);
    }
    builder_.setBlock(last);
  }

  Scribe &scribe_;
  Builder &builder_ = scribe_.builder;
  const ir::Body &body_ = scribe_.writer.body();
  /// The blocks before these stay open until it is known how many they are.
  std::vector<Strand> sheltered_;
  std::vector<Block> needless_;
};

} // namespace

void writeStrands(Scribe &scribe, unsigned count, llvm::function_ref<void()> writeStrand) {
  const auto writeOne = [&] {
    writeStrand();
    if (scribe.random.oneIn(kStrandsPerHelper)) {
      writeHelperCalls(scribe);
    }
  };
  if (scribe.random.oneIn(4)) {
    writeOne();
    scribe.finish();
    return;
  }
  Weaver weaver(scribe);
  for (unsigned written = 0; written < count; ++written) {
    weaver.add(writeOne);
  }
  std::move(weaver).finish(count);
}

} // namespace lockstep::generators
