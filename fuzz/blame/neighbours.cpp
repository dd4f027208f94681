#include "fuzz/blame/neighbours.h"

#include "fuzz/blame/bare_module.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/retyped_case.h"
#include "fuzz/reduce/traits.h"
#include "oracle/engines/llvm_release/bisect_lines.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lockstep::fuzz {
namespace {

using generators::Retyping;

// Each costs a probe and a run of the tool.
constexpr size_t kMostHidden = 8;
constexpr size_t kMostSwapped = 5;
constexpr size_t kMostRetyped = 5;

/// The operands through which one instruction learns of another, or of a constant.
std::vector<llvm::Use *> edgesOf(llvm::Module &module) {
  std::vector<llvm::Use *> edges;
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      for (llvm::Use &operand : instruction.operands()) {
        const llvm::Type *type = operand->getType();
        const bool isRepeated = llvm::isa<llvm::Argument>(operand) && !operand->hasOneUse() &&
                                &*operand->use_begin() == &operand;
        if ((llvm::isa<llvm::Instruction, llvm::ConstantData>(operand) || isRepeated) &&
            type->isSingleValueType() && !llvm::isa<llvm::ReturnInst>(instruction) &&
            llvm::canReplaceOperandWithVariable(&instruction, operand.getOperandNo())) {
          edges.push_back(&operand);
        }
      }
    }
  }
  return edges;
}

/// Sends the operand through a volatile slot, so that no pattern can match across it.
void hide(llvm::Use &operand) {
  auto *user = llvm::cast<llvm::Instruction>(operand.getUser());
  llvm::IRBuilder<> builder(&user->getFunction()->getEntryBlock().front());
  llvm::Value *slot = builder.CreateAlloca(operand->getType());
  const auto *phi = llvm::dyn_cast<llvm::PHINode>(user);
  builder.SetInsertPoint(phi != nullptr ? phi->getIncomingBlock(operand)->getTerminator() : user);
  builder.CreateStore(operand, slot, /*isVolatile=*/true);
  operand.set(builder.CreateLoad(operand->getType(), slot, /*isVolatile=*/true));
}

std::vector<llvm::Instruction *> swappableIn(llvm::Module &module) {
  std::vector<llvm::Instruction *> found;
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::AtomicRMWInst, llvm::IntrinsicInst,
                    llvm::CastInst, llvm::UnaryOperator>(instruction) &&
          !instruction.getType()->isVoidTy()) {
        found.push_back(&instruction);
      }
    }
  }
  return found;
}

/// The plainest op on its operands that gives its type, or else zero.
llvm::Value *plainerThan(llvm::Instruction &instruction) {
  llvm::Type *type = instruction.getType();
  llvm::SmallVector<llvm::Value *> alike(llvm::make_filter_range(
      instruction.operand_values(), [&](llvm::Value *each) { return each->getType() == type; }));
  if (alike.size() < 2) {
    return alike.empty() ? llvm::Constant::getNullValue(type) : alike.front();
  }
  using enum llvm::Instruction::BinaryOps;
  const auto [first, second] =
      type->isFPOrFPVectorTy() ? std::pair(FAdd, FSub) : std::pair(Xor, Or);
  return llvm::BinaryOperator::Create(instruction.getOpcode() == first ? second : first, alike[0],
                                      alike[1], "", instruction.getIterator());
}

/// Gives it another meaning and leaves its types, so that the values are passed as before.
void swapOp(llvm::Instruction &instruction) {
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    using llvm::AtomicRMWInst;
    update->setOperation(update->getOperation() == AtomicRMWInst::Xchg ? AtomicRMWInst::Add
                                                                       : AtomicRMWInst::Xchg);
  } else if (auto *compare = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
    using llvm::CmpInst;
    const auto [equal, less] = compare->isIntPredicate()
                                   ? std::pair(CmpInst::ICMP_EQ, CmpInst::ICMP_ULT)
                                   : std::pair(CmpInst::FCMP_OEQ, CmpInst::FCMP_OLT);
    compare->setPredicate(compare->isEquality() ? less : equal);
  } else {
    instruction.replaceAllUsesWith(plainerThan(instruction));
    instruction.eraseFromParent();
  }
}

std::vector<Retyping> retypingsOf(Type type) {
  std::vector<Retyping> retypings;
  if (type.isVector()) {
    for (const unsigned lanes : {0U, 4U, 2U, 8U}) {
      retypings.push_back({.fromLanes = type.lanes(), .toLanes = lanes});
    }
  }
  const Type from = type.element();
  if (from.isFloat()) {
    retypings.insert(retypings.end(), {{from, kF32}, {from, kF64}});
  } else if (from != kI1) {
    retypings.insert(retypings.end(), {{from, kI32}, {from, kI64}, {from, kI16}});
    if (!isCommonWidth(from.bits())) {
      retypings.push_back({from, Type::integer(from.bits() + 2)});
    }
  }
  std::erase_if(retypings, [&](const Retyping &each) { return each.apply(type) == type; });
  return retypings;
}

class Neighbourer {
public:
  Neighbourer(const Witness &witness, const Workbench &bench, oracle::Prober &prober)
      : witness_(witness), bench_(bench), prober_(prober),
        options_(optionsToBisect(witness.subject, witness.disagreement)) {}

  /// Applies `edit` to up to `most` of what `list` finds, evenly spread, one at a time.
  template <typename List, typename Edit>
  void editEach(List list, Edit edit, size_t most, Neighbour::Kind ifRight) {
    const size_t places = list(*bareModuleOf(witness_.subject).module).size();
    const size_t count = std::min(places, most);
    for (size_t index = 0; index < count; ++index) {
      const oracle::ReadModule bare = bareModuleOf(witness_.subject);
      edit(*list(*bare.module)[index * places / count]);
      if (llvm::verifyModule(*bare.module)) {
        continue;
      }
      if (const std::optional<oracle::Case> edited =
              caseFromBare(witness_.subject, *bare.module, limits_)) {
        add(*edited, ifRight);
      }
    }
  }

  /// Takes each type's first change before any type's second.
  void retypeEach() {
    std::vector<std::vector<Retyping>> byType;
    for (const Type type : typesOf(witness_.subject)) {
      byType.push_back(retypingsOf(type));
    }
    const size_t most = neighbours_.size() + kMostRetyped;
    for (size_t round = 0; round < 2 * kMostRetyped; ++round) {
      for (const std::vector<Retyping> &retypings : byType) {
        if (round < retypings.size() && neighbours_.size() < most) {
          add(retypedCase(witness_.subject, retypings[round], generators::Carry::Landmark),
              Neighbour::Kind::Retyped);
        }
      }
    }
  }

  /// All that the code generator does before the guilty pass is right.
  void stopBeforeMachinePass() {
    if (witness_.half == oracle::CompilerHalf::CodeGenerator && !witness_.pass.empty()) {
      const std::vector<std::string> steps = bench_.steps();
      const auto before = static_cast<uint32_t>(llvm::find(steps, witness_.pass) - steps.begin());
      if (before < steps.size()) {
        neighbours_.push_back({{bench_.text(), {oracle::bisectFlag(before)}}});
      }
    }
  }

  std::vector<Neighbour> take() && { return std::move(neighbours_); }

private:
  void add(oracle::Case subject, Neighbour::Kind ifRight) {
    if (subject.calls.empty() || (!subject.llvm && !verify(subject.module))) {
      return;
    }
    std::string text = bench_.textOf(subject);
    const auto isRepeat = [&](const Neighbour &each) { return each.input.text == text; };
    if (text.empty() || text == bench_.text() || llvm::any_of(neighbours_, isRepeat)) {
      return;
    }
    oracle::answerDefinedCalls(subject, limits_);
    const oracle::Probe probe = subject.calls.empty()
                                    ? oracle::Probe{.status = oracle::Probe::Status::Rejected}
                                    : prober_.probe(subject, witness_.engine(), options_);
    const bool fails = showsLike(probe, witness_.disagreement);
    if (fails || probe.status == oracle::Probe::Status::Passed) {
      neighbours_.push_back({{std::move(text)}, fails ? Neighbour::Kind::Failing : ifRight});
    }
  }

  const Witness &witness_;
  const Workbench &bench_;
  oracle::Prober &prober_;
  oracle::ProbeOptions options_;
  /// After an edit, a loop may have no end.
  oracle::ReferenceLimits limits_ =
      limitsAfter(2 * oracle::answer(witness_.subject).value_or(oracle::Answers()).steps);
  std::vector<Neighbour> neighbours_;
};

} // namespace

std::vector<Neighbour> neighboursOf(const Witness &witness, const Workbench &bench,
                                    oracle::Prober &prober) {
  Neighbourer neighbourer(witness, bench, prober);
  neighbourer.editEach(edgesOf, hide, kMostHidden, Neighbour::Kind::Cut);
  neighbourer.editEach(swappableIn, swapOp, kMostSwapped, Neighbour::Kind::Swapped);
  neighbourer.retypeEach();
  neighbourer.stopBeforeMachinePass();
  return std::move(neighbourer).take();
}

} // namespace lockstep::fuzz
