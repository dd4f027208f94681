// Most calls in real programs are of functions that the compiler cannot see. What it may move or
// keep across one follows from the attributes alone, and the callee's stub does all that they
// allow.
#include "generators/widen/site.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

namespace lockstep::generators::widening {
namespace {

/// One that has been accessed just before, and so leads to something. Null if there is none.
llvm::Value *recentPointer(Site &site) {
  std::vector<llvm::Value *> pointers;
  for (llvm::Instruction &instruction :
       llvm::make_range(site.value.getParent()->begin(), site.builder.GetInsertPoint())) {
    if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      pointers.push_back(store->getPointerOperand());
    }
  }
  return pointers.empty() ? nullptr : site.random.pick(pointers);
}

void limitEffects(llvm::Function &callee, Random &random) {
  using llvm::MemoryEffects;
  callee.setMemoryEffects(random.pick(
      {MemoryEffects::unknown(), MemoryEffects::unknown(), MemoryEffects::none(),
       MemoryEffects::readOnly(), MemoryEffects::argMemOnly(), MemoryEffects::inaccessibleMemOnly(),
       MemoryEffects::inaccessibleOrArgMemOnly()}));
  for (const auto attribute : {llvm::Attribute::WillReturn, llvm::Attribute::NoSync,
                               llvm::Attribute::NoFree, llvm::Attribute::Cold}) {
    if (random.oneIn(2)) {
      callee.addFnAttr(attribute);
    }
  }
}

llvm::CallInst *writeUnknownCall(Site &site) {
  llvm::Type *number = site.random.oneIn(2) ? site.builder.getInt32Ty() : site.builder.getInt64Ty();
  llvm::SmallVector<llvm::Value *> arguments = {site.convert(&site.value, number)};
  llvm::SmallVector<llvm::Type *> types = {number};
  if (llvm::Value *pointer = site.random.oneIn(2) ? recentPointer(site) : nullptr) {
    arguments.push_back(pointer);
    types.push_back(pointer->getType());
  }
  llvm::Module &module = *site.value.getModule();
  auto *callee = llvm::Function::Create(llvm::FunctionType::get(number, types, false),
                                        llvm::Function::ExternalLinkage,
                                        "unknown" + std::to_string(module.size()), module);
  limitEffects(*callee, site.random);
  return site.builder.CreateCall(callee, arguments);
}

/// Nothing throws, but what a handler would use must be kept for it all the same.
llvm::BasicBlock *writeHandler(Site &site, llvm::BasicBlock &after) {
  PlainBuilder &builder = site.builder;
  llvm::Function &function = *after.getParent();
  llvm::FunctionCallee personality = function.getParent()->getOrInsertFunction(
      "__gxx_personality_v0", llvm::FunctionType::get(builder.getInt32Ty(), true));
  function.setPersonalityFn(llvm::cast<llvm::Constant>(personality.getCallee()));
  function.removeFnAttr(llvm::Attribute::NoUnwind);
  auto *handler = llvm::BasicBlock::Create(site.context, "", &function);
  builder.SetInsertPoint(handler);
  llvm::LandingPadInst *pad =
      builder.CreateLandingPad(llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 1);
  if (!site.random.oneIn(4)) {
    site.observe(site.other(site.value.getType()));
  }
  if (site.random.oneIn(2)) {
    pad->setCleanup(true);
    builder.CreateResume(pad);
  } else {
    pad->addClause(llvm::ConstantPointerNull::get(builder.getPtrTy()));
    builder.CreateBr(&after);
  }
  return handler;
}

} // namespace

bool callUnknownFunction(Site &site) {
  llvm::CallInst *call = writeUnknownCall(site);
  if (!site.random.oneIn(4)) {
    call->getCalledFunction()->setDoesNotThrow();
  }
  site.observe(call);
  return true;
}

bool invokeUnknownFunction(Site &site) {
  llvm::CallInst *call = writeUnknownCall(site);
  site.observe(call);
  llvm::BasicBlock *after = call->getParent()->splitBasicBlock(site.builder.GetInsertPoint());
  llvm::changeToInvokeAndSplitBasicBlock(call, writeHandler(site, *after));
  return true;
}

} // namespace lockstep::generators::widening
