#include "generators/llvm_mutate/edits.h"
#include "generators/llvm_mutate/operation.h"

namespace lockstep::generators::edits {
namespace {

using llvm::CmpInst;

bool canPassThrough(const llvm::Use &operand) {
  return operand->getType() == operand.getUser()->getType() && operand != operand.getUser();
}

const Family &pickFamily(Random &random, const llvm::Type *type) {
  const auto kind =
      type->isFPOrFPVectorTy() ? Family::Kind::KeepsFloat : Family::Kind::KeepsInteger;
  const unsigned operands = random.pick({1U, 1U, 2U, 2U, 2U, 2U, 2U, 2U, 2U, 3U});
  return *std::ranges::find_if(allFamilies(), [&](const Family &family) {
    return family.kind == kind && family.operands == operands;
  });
}

/// Another type of the same shape, that a value can be cast to and back from.
llvm::Type *pickDetour(Random &random, llvm::Type *type) {
  llvm::LLVMContext &context = type->getContext();
  if (random.oneIn(type->isFPOrFPVectorTy() ? 2 : 8)) {
    return type->getWithNewType(
        random.pick({llvm::Type::getHalfTy(context), llvm::Type::getFloatTy(context),
                     llvm::Type::getDoubleTy(context)}));
  }
  const unsigned own = type->getScalarSizeInBits();
  const unsigned bits = random.pick({1U, (own + 1) / 2, own + 1, 2 * own, 8U, 16U, 32U, 64U});
  return type->getWithNewType(llvm::Type::getIntNTy(context, bits));
}

llvm::Value *castAnyhow(PlainBuilder &builder, Random &random, llvm::Value *value,
                        llvm::Type *type) {
  const bool isSigned = random.oneIn(2);
  return builder.CreateCast(llvm::CastInst::getCastOpcode(value, isSigned, type, isSigned), value,
                            type);
}

} // namespace

bool changeOperation(Draft &draft) {
  llvm::Instruction *old = draft.pickInstruction([](const llvm::Instruction &each) {
    // `freeze` takes any type, and the rest of its family only integers.
    return familyOf(each) != nullptr &&
           (!llvm::isa<llvm::FreezeInst>(each) || each.getType()->isIntOrIntVectorTy());
  });
  if (old == nullptr) {
    return false;
  }
  const Family &family = *familyOf(*old);
  const llvm::SmallVector<llvm::Value *> operands(old->op_begin(),
                                                  old->op_begin() + family.operands);
  PlainBuilder builder(old);
  const Operation operation = pickOperation(draft.random(), family);
  llvm::Value *built = build(builder, draft.random(), operation, old->getType(), operands);
  if (built == nullptr) {
    return false;
  }
  llvm::cast<llvm::Instruction>(built)->copyIRFlags(old);
  supersede(*old, built);
  return true;
}

bool changePredicate(Draft &draft) {
  auto *compare = llvm::cast_if_present<CmpInst>(draft.pickInstruction(llvm::IsaPred<CmpInst>));
  if (compare == nullptr) {
    return false;
  }
  compare->setPredicate(drawPredicate(draft.random(), compare->getOperand(0)->getType()));
  return true;
}

bool changeAccess(Draft &draft) {
  using llvm::AtomicOrdering;
  using llvm::AtomicRMWInst;
  llvm::Instruction *access =
      draft.pickInstruction(llvm::IsaPred<llvm::LoadInst, llvm::StoreInst, AtomicRMWInst>);
  Random &random = draft.random();
  const auto change = [&](auto *each, std::initializer_list<AtomicOrdering> orderings) {
    if (random.oneIn(4)) {
      each->setVolatile(!each->isVolatile());
    } else if (each->isAtomic() || random.oneIn(4)) {
      each->setOrdering(random.pick(orderings));
    } else {
      each->setAlignment(llvm::Align(random.pick({1U, 2U, 4U, 8U, 16U})));
    }
  };
  using enum AtomicOrdering;
  if (auto *load = llvm::dyn_cast_if_present<llvm::LoadInst>(access)) {
    change(load, {NotAtomic, Unordered, Monotonic, Acquire, SequentiallyConsistent});
  } else if (auto *store = llvm::dyn_cast_if_present<llvm::StoreInst>(access)) {
    change(store, {NotAtomic, Unordered, Monotonic, Release, SequentiallyConsistent});
  } else if (auto *update = llvm::dyn_cast_if_present<AtomicRMWInst>(access)) {
    if (random.oneIn(3)) {
      change(update, {Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent});
    } else {
      // Those up to here are in every release that has opaque pointers.
      update->setOperation(static_cast<AtomicRMWInst::BinOp>(
          random.between(AtomicRMWInst::FIRST_BINOP, AtomicRMWInst::FMin)));
    }
  }
  return access != nullptr;
}

bool insertOperation(Draft &draft) {
  llvm::Use *operand = draft.pickNumericOperand();
  if (operand == nullptr) {
    return false;
  }
  Random &random = draft.random();
  llvm::Type *type = operand->get()->getType();
  const Family &family = pickFamily(random, type);
  llvm::SmallVector<llvm::Value *> operands;
  while (operands.size() + 1 < family.operands) {
    operands.push_back(draft.pickStandIn(type, *placeOf(*operand)));
  }
  operands.insert(random.oneIn(3) ? operands.end() : operands.begin(), operand->get());
  PlainBuilder builder(placeOf(*operand));
  const Operation operation = pickOperation(random, family);
  llvm::Value *built = build(builder, random, operation, type, operands);
  if (built != nullptr) {
    operand->set(built);
  }
  return built != nullptr;
}

bool insertCasts(Draft &draft) {
  llvm::Use *operand = draft.pickNumericOperand();
  if (operand == nullptr) {
    return false;
  }
  llvm::Type *type = operand->get()->getType();
  llvm::Type *detour = pickDetour(draft.random(), type);
  PlainBuilder builder(placeOf(*operand));
  llvm::Value *there = castAnyhow(builder, draft.random(), operand->get(), detour);
  operand->set(castAnyhow(builder, draft.random(), there, type));
  return detour != type;
}

bool insertSelect(Draft &draft) {
  llvm::Use *operand = draft.pickNumericOperand();
  if (operand == nullptr) {
    return false;
  }
  Random &random = draft.random();
  llvm::Type *type = operand->get()->getType();
  llvm::Instruction &place = *placeOf(*operand);
  llvm::Value *other = draft.pickStandIn(type, place);
  llvm::Value *bound = random.oneIn(2) ? other : draft.pickStandIn(type, place);
  PlainBuilder builder(&place);
  llvm::Value *condition =
      random.oneIn(4) ? draft.pickStandIn(builder.getInt1Ty(), place)
                      : builder.CreateCmp(drawPredicate(random, type), operand->get(), bound);
  operand->set(random.oneIn(2) ? builder.CreateSelect(condition, operand->get(), other)
                               : builder.CreateSelect(condition, other, operand->get()));
  return true;
}

bool removeOperation(Draft &draft) {
  llvm::Use *operand = draft.pickOperand([](const llvm::Use &each) {
    return canPassThrough(each) && !llvm::cast<llvm::Instruction>(each.getUser())->isTerminator();
  });
  if (operand == nullptr) {
    return false;
  }
  supersede(*llvm::cast<llvm::Instruction>(operand->getUser()), operand->get());
  return true;
}

} // namespace lockstep::generators::edits
