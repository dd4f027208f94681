#include "generators/widen/site.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <string>

namespace lockstep::generators::widening {
namespace {

using Path = llvm::SmallVector<unsigned, 2>;

/// A struct or an array that has `member` in it. The way there is put before `path`.
llvm::Type *drawAggregate(Site &site, llvm::Type *member, Path &path) {
  Random &random = site.random;
  const unsigned count = random.between(1, 3);
  path.insert(path.begin(), random.below(count));
  if (random.oneIn(4)) {
    return llvm::ArrayType::get(member, count);
  }
  llvm::SmallVector<llvm::Type *> members(count);
  std::ranges::generate(members, [&] {
    return random.oneIn(4) ? site.builder.getDoubleTy()
                           : site.builder.getIntNTy(kBitsPerByte << random.below(4));
  });
  members[path.front()] = member;
  return llvm::StructType::get(site.context, members, random.oneIn(4));
}

void listLeaves(llvm::Type *type, const Path &path, std::vector<Path> &leaves) {
  if (!type->isAggregateType()) {
    leaves.push_back(path);
    return;
  }
  const uint64_t count =
      type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
  for (unsigned index = 0; index < count; ++index) {
    Path longer = path;
    longer.push_back(index);
    listLeaves(llvm::ExtractValueInst::getIndexedType(type, index), longer, leaves);
  }
}

llvm::Value *throughSlot(Site &site, llvm::Value *record) {
  llvm::BasicBlock &entry = site.draft.function().getEntryBlock();
  llvm::Value *slot = PlainBuilder(&entry, entry.begin()).CreateAlloca(record->getType());
  site.builder.CreateStore(record, slot);
  return site.builder.CreateLoad(record->getType(), slot, site.random.oneIn(4));
}

llvm::Value *throughCall(Site &site, llvm::Value *record) {
  llvm::Module &module = *site.value.getModule();
  llvm::Type *type = record->getType();
  auto *relay = llvm::Function::Create(llvm::FunctionType::get(type, type, false),
                                       llvm::GlobalValue::InternalLinkage,
                                       "relay" + std::to_string(module.size()), module);
  relay->addFnAttr(llvm::Attribute::NoInline);
  relay->setDoesNotThrow();
  PlainBuilder(llvm::BasicBlock::Create(site.context, "", relay)).CreateRet(relay->getArg(0));
  return site.builder.CreateCall(relay, record);
}

/// Without gaps, of exactly `size` bytes.
llvm::StructType *drawRecord(llvm::LLVMContext &context, uint64_t size, Random &random) {
  constexpr size_t kMostMembers = 6;
  llvm::SmallVector<llvm::Type *> members;
  uint64_t offset = 0;
  while (offset < size && members.size() < kMostMembers) {
    // No member may need padding before it, nor the record after its end.
    const uint64_t bytes = llvm::MinAlign(offset | size, uint64_t{1} << random.below(4));
    members.push_back(llvm::Type::getIntNTy(context, bytes * kBitsPerByte));
    offset += bytes;
  }
  if (offset < size) {
    members.push_back(llvm::ArrayType::get(llvm::Type::getInt8Ty(context), size - offset));
  }
  return llvm::StructType::get(context, members);
}

/// The translation of `.lir` knows only bytes and arrays of them.
uint64_t bytesIn(const llvm::Type *type) {
  return type->isArrayTy() ? type->getArrayNumElements() : 1;
}

void retypeAddress(llvm::GetElementPtrInst &address, Random &random) {
  constexpr uint64_t kMostFieldOffset = 256;
  PlainBuilder builder(&address);
  llvm::Value *index = address.getOperand(1);
  const uint64_t scale = bytesIn(address.getSourceElementType());
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(index);
  llvm::Type *type = nullptr;
  llvm::SmallVector<llvm::Value *> indexes;
  if (constant != nullptr && constant->getValue().ule(kMostFieldOffset) &&
      !constant->isNegative()) {
    auto members = llvm::to_vector(
        drawRecord(builder.getContext(), constant->getZExtValue() * scale, random)->elements());
    indexes = {builder.getInt32(0), builder.getInt32(members.size())};
    members.push_back(builder.getInt8Ty());
    type = llvm::StructType::get(builder.getContext(), members);
  } else if (random.oneIn(2)) {
    type = drawRecord(builder.getContext(), scale, random);
    indexes = {index, builder.getInt32(0)};
  } else {
    type = llvm::ArrayType::get(drawRecord(builder.getContext(), scale, random), 0);
    indexes = {builder.getInt64(0), index};
  }
  supersede(address, builder.CreateGEP(type, address.getPointerOperand(), indexes, "",
                                       address.getNoWrapFlags()));
}

} // namespace

bool passInAggregate(Site &site) {
  PlainBuilder &builder = site.builder;
  const auto uses = llvm::map_to_vector(site.value.uses(), [](llvm::Use &use) { return &use; });
  Path path;
  llvm::Type *type = drawAggregate(site, site.value.getType(), path);
  type = site.random.oneIn(3) ? drawAggregate(site, type, path) : type;
  std::vector<Path> leaves;
  listLeaves(type, {}, leaves);
  const auto fill = [&] {
    site.random.shuffle(leaves);
    llvm::Value *record = llvm::PoisonValue::get(type);
    for (const Path &leaf : leaves) {
      llvm::Value *member = leaf == path
                                ? &site.value
                                : site.other(llvm::ExtractValueInst::getIndexedType(type, leaf));
      record = builder.CreateInsertValue(record, member, leaf);
    }
    return record;
  };
  llvm::Value *record = fill();
  if (site.random.oneIn(3)) {
    llvm::Value *condition = site.convert(&site.value, builder.getInt1Ty());
    record = builder.CreateSelect(condition, record, fill());
  }
  for (uint32_t count = site.random.between(1, 2); count > 0; --count) {
    record = site.random.pick({throughSlot, throughCall})(site, record);
  }
  site.observe(site.random.oneIn(2) ? record : builder.CreateExtractValue(record, leaves.front()));

  llvm::Value *recovered = builder.CreateExtractValue(record, path);
  for (llvm::Use *use : uses) {
    if (!llvm::isa<llvm::PHINode>(use->getUser())) {
      use->set(recovered);
    }
  }
  return true;
}

void useRecordTypes(llvm::Function &function, Random &random) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    const auto isBytes = [](const llvm::Type *type) {
      return bytesIn(type) != 0 &&
             (type->isArrayTy() ? type->getArrayElementType() : type)->isIntegerTy(kBitsPerByte);
    };
    auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    if (slot != nullptr && isBytes(slot->getAllocatedType())) {
      slot->setAllocatedType(
          drawRecord(function.getContext(), bytesIn(slot->getAllocatedType()), random));
    } else if (address != nullptr && address->getNumIndices() == 1 &&
               address->getType()->isPointerTy() && isBytes(address->getSourceElementType()) &&
               !random.oneIn(4)) {
      retypeAddress(*address, random);
    }
  }
}

} // namespace lockstep::generators::widening
