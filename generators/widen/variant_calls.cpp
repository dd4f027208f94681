// Vector libraries and OpenMP's `declare simd` give a function twins that take whole vectors. The
// vectoriser has to choose among them, and to give each its mask and its scalar arguments.
#include "generators/widen/site.h"
#include "oracle/system/linked_release.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <string>
#include <vector>

namespace lockstep::generators::widening {
namespace {

/// An argument, and how a variant might take it if not as a vector.
struct Operand {
  llvm::Value *value = nullptr;
  std::string_view otherKind = "v";
};

/// A kind is only an offer: the vectoriser must see for itself that the argument is of it.
std::vector<Operand> drawOperands(Site &site, const llvm::Loop &loop) {
  std::vector<Operand> operands = {{&site.value}};
  if (site.random.oneIn(2)) {
    operands.push_back({site.other(site.value.getType()), "u"});
  }
  std::vector<llvm::Value *> carried;
  for (llvm::PHINode &phi : loop.getHeader()->phis()) {
    if (phi.getType()->isIntegerTy()) {
      carried.push_back(&phi);
    }
  }
  if (!carried.empty() && site.random.oneIn(2)) {
    llvm::Value *counter = site.random.pick(carried);
    operands.push_back({counter, site.random.pick({"l", "l", "l", "ln1", "l2", "u"})});
  }
  site.random.shuffle(operands);
  return operands;
}

/// Gives its entry in the attribute.
std::string declareVariant(llvm::Function &scalar, std::span<const Operand> operands,
                           unsigned lanes, Random &random) {
  llvm::Module &module = *scalar.getParent();
  std::string kinds;
  for (const Operand &operand : operands) {
    kinds += random.oneIn(3) ? "v" : operand.otherKind;
  }
  const char masking = random.oneIn(2) ? 'M' : 'N';
  const std::string name = fmt::format("variant{}", module.size());
  std::string entry =
      fmt::format("_ZGV_LLVM_{}{}{}_{}({})", masking, lanes, kinds, scalar.getName().str(), name);
  const llvm::FunctionType *type = scalar.getFunctionType();
  const llvm::VFInfo info = llvm::VFABI::tryDemangleForVFABI(entry, type).value();
  // Nothing calls it yet, so it would be gone before the vectoriser runs.
  llvm::appendToCompilerUsed(module,
                             llvm::Function::Create(llvm::VFABI::createFunctionType(info, type),
                                                    llvm::Function::ExternalLinkage, name, module));
  return entry;
}

llvm::Function &declareScalar(Site &site, std::span<const Operand> operands, llvm::Type *result) {
  llvm::Module &module = *site.value.getModule();
  const auto types =
      llvm::map_to_vector(operands, [](const Operand &each) { return each.value->getType(); });
  auto *scalar = llvm::Function::Create(llvm::FunctionType::get(result, types, false),
                                        llvm::Function::ExternalLinkage,
                                        fmt::format("unknown{}", module.size()), module);
  scalar->setDoesNotAccessMemory();
  scalar->setDoesNotThrow();
  scalar->setWillReturn();
  std::vector<std::string> entries;
  for (const unsigned lanes : {2U, 4U, 4U, 8U}) {
    if (site.random.oneIn(2) || (entries.empty() && lanes == 4)) {
      entries.push_back(declareVariant(*scalar, operands, lanes, site.random));
    }
  }
  scalar->addFnAttr(llvm::VFABI::MappingsAttrName, llvm::join(entries, ","));
  return *scalar;
}

} // namespace

llvm::Value *callWithVariants(Site &site, const llvm::Loop &loop) {
  llvm::Type *type = site.value.getType();
  const bool givesPair = oracle::kWidensStructs && site.random.oneIn(8);
  const std::vector<Operand> operands = drawOperands(site, loop);
  llvm::Function &scalar =
      declareScalar(site, operands, givesPair ? llvm::StructType::get(type, type) : type);
  llvm::Value *result =
      site.builder.CreateCall(&scalar, llvm::map_to_vector(operands, std::mem_fn(&Operand::value)));
  if (!givesPair) {
    return result;
  }
  llvm::Value *first = site.builder.CreateExtractValue(result, 0);
  llvm::Value *second = site.builder.CreateExtractValue(result, 1);
  return site.builder.CreateBinOp(
      type->isIntegerTy() ? llvm::Instruction::Sub : llvm::Instruction::FSub, first, second);
}

} // namespace lockstep::generators::widening
